from pathlib import Path
from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.remote import workspace

command = typer.Typer(no_args_is_help=True, help="Record attempts and their outcomes, and audit the gate.")

_OUTCOME = "accepted or reworked."


@command.command("import")
@options.grouped
def import_file(
    file: Annotated[Path, typer.Argument(help="A table of cases with a stage, a time and an outcome.")],
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="The stage of rows that name none.")] = None,
    labels: options.Labels = None,
    author: options.Author = None,
    *,
    reading: options.Tables,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Record the attempts in a file. Doing it twice changes nothing."""
    deliver(
        lambda _: workspace().import_attempts(
            file,
            labels=labels,
            stage=stage,
            author=author,
            **reading.keywords(),
        ),
        format,
        as_json,
    )


@command.command()
def settle(
    attempt: Annotated[str, typer.Argument(help="The attempt's id.")],
    outcome: Annotated[str, typer.Argument(help=_OUTCOME)],
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Record what became of one attempt."""
    deliver(lambda _: workspace().settle(attempt, outcome), format, as_json)


@command.command()
def audit(
    attempt: Annotated[str | None, typer.Argument(help="The id of an attempt in the queue.")] = None,
    outcome: Annotated[str, typer.Argument(help=_OUTCOME, show_default=False)] = "",
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Show this stage's queue only.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many to show.")] = 5,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Show the gated work that was drawn for a person to check, or answer for one piece of it."""
    deliver(
        lambda _: trueup.audit(attempt, outcome) if attempt else trueup.audit_queue(stage, limit=limit), format, as_json
    )
