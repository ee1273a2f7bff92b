import io
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.remote import workspace
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError
from trueup.read.text import read_text

if TYPE_CHECKING:
    from trueup.domain.reports.base import Report

_STDIN = "-"
_LIKE_A_PATH = re.compile(r"[\w./\\~-]+(/|\.(md|txt|json|jsonl|ya?ml|csv|diff|patch|html))", re.IGNORECASE)


def command(
    work: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or a git range such as main..HEAD. Else standard input.")
    ] = None,
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="The stage that the work is for.")] = None,
    input: Annotated[str | None, typer.Option(metavar="TEXT|FILE", help="What was asked for.")] = None,
    context: Annotated[str | None, typer.Option(metavar="TEXT|FILE", help="What the work should rest on.")] = None,
    author: options.Author = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Ties together the attempts at one job.")] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="A further column that the rubric reads.")
    ] = None,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="Where trueup.toml names none.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="Where trueup.toml names none.")] = None,
    constants: options.Constants = None,
    budget: options.Budget = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Judge one piece of work. An armed judge sends bad work back (exit 1); any other only advises."""

    def job(_: Watcher) -> "Report":
        piped = _STDIN in work if work else not sys.stdin.isatty()
        report: Report = workspace().gate(
            _standard_input() if piped else None,
            stage=stage,
            files=[name for name in work or () if name != _STDIN],
            input=_text_or_file("input", input),
            context=_text_or_file("context", context),
            author=author,
            task=task,
            fields=options.named("--field", field),
            rubric=rubric,
            judge=judge,
            constants=options.constants_of(constants),
            budget=budget,
        )
        return report

    deliver(job, format, as_json)


def _standard_input() -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(sys.stdin.buffer.read()), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError("standard input: not UTF-8 text") from None


def _text_or_file(field: str, given: str | None) -> str | None:
    if given and os.path.isfile(given):  # noqa: PTH113 - Path.is_file raises on text too long for a name.
        return read_text(Path(given))
    if given and _LIKE_A_PATH.fullmatch(given):  # The work would be judged against a misspelt name.
        raise InputError(f"--{field} {given}: there is no such file. If that is the text: --field {field}={given}")
    return given
