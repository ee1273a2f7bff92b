"""The command reference, made from the commands' own help. `python -m trueup.cli.reference` prints it."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import typer.main

from trueup.cli.app import build_app
from trueup.registry import COMMANDS


def reference() -> str:
    commands: Any = typer.main.get_command(build_app())
    lines = ["# Commands", "", "Made from the help texts by `make docs`. [Exit codes](calibrate.md#read-the-report)."]
    for group, names in groupby(COMMANDS, lambda name: COMMANDS[name].group):
        lines += ["", f"## {group}"]
        lines += [line for name in names for line in _section(f"trueup {name}", commands.commands[name])]
    return "\n".join(lines) + "\n"


def _section(path: str, command: Any) -> Iterator[str]:
    subcommands = getattr(command, "commands", {})
    arguments = [_name(its) if its.required else f"[{_name(its)}]" for its in command.params if not _is_option(its)]
    if command.params or not subcommands:
        yield from ("", f"### `{' '.join([path, *arguments])}`", "", " ".join(command.help.split()), "")
        yield from ("| | |", "|---|---|")
        for its in command.params:
            default = f" Default: `{its.default}`." if its.default not in (None, False, "", (), []) else ""
            yield (
                "| "
                + " | ".join(text.replace("|", "\\|") for text in (f"`{_name(its)}`", (its.help or "") + default))
                + " |"
            )
    for name, subcommand in subcommands.items():
        yield from _section(f"{path} {name}", subcommand)


def _is_option(parameter: Any) -> bool:
    return bool(parameter.opts[0].startswith("-"))


def _name(parameter: Any) -> str:
    value = str(parameter.metavar or parameter.name.upper())
    if not _is_option(parameter):
        return value
    return ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {value}")


if __name__ == "__main__":
    print(reference(), end="")
