from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver


def command(
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Needed when several stages are armed.")] = None,
    rubric: Annotated[str | None, typer.Option(metavar="NAME", help="Only this rubric of the stage.")] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Kept in the history.")] = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Take away a judge's power to send work back."""
    deliver(lambda _: trueup.disarm(stage, rubric=rubric, reason=reason), format, as_json)
