"""A flag that takes one value may be given only once. The parser alone would keep the last, and say nothing."""

from collections import Counter
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _refuse_repeats(ctx, args)
        return super().parse_args(ctx, args)


def refuse_repeated_flags(app: typer.Typer) -> None:
    """Apply the rule to every command that `app` has, at any depth."""
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        group.cls = _Group
        if group.typer_instance:
            refuse_repeated_flags(group.typer_instance)


def _refuse_repeats(ctx: Any, args: list[str]) -> None:
    if ctx.resilient_parsing:  # The shell is completing a word.
        return
    _, _, given = ctx.command.make_parser(ctx).parse_args(list(args))
    for option, times in Counter(given).items():
        if times == 1 or not isinstance(option, TyperOption) or option.multiple:
            continue
        # A switch without an opposite means the same however often it is given.
        if not option.is_flag or option.secondary_opts:
            flag = " / ".join([*option.opts, *option.secondary_opts])
            ctx.fail(f"{flag} is given {times} times, but takes one value. Give it once.")
