from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.report import Report

anchor_command = typer.Typer(
    no_args_is_help=True, help="Record a control's score with its evidence, and verify it later."
)

Rubric = Annotated[Path | None, typer.Option("--rubric", metavar="FILE", help="The rubric that the anchor serves.")]


@anchor_command.command()
@options.grouped
def record(
    artifact: Annotated[Path, typer.Argument(help="A table of cases, or one file that is the artifact.")],
    rubric: Rubric = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="The judge that measures it.")] = None,
    ids: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="This case, not every control. May be repeated.")
    ] = None,
    role: Annotated[str | None, typer.Option(metavar="NAME", help="negative_control or expert_reference.")] = None,
    entries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of what was counted, in place of a judge.")
    ] = None,
    copy: Annotated[bool, typer.Option("--copy", help="Put the artifact's text in the anchor file.")] = False,
    budget: options.Budget = None,
    fresh: options.Fresh = False,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Measure each control, and add the reading to its file under anchors/."""

    def job(watcher: Watcher) -> "Report":
        return trueup.record_anchors(
            artifact,
            rubric,
            judge,
            ids=ids or (),
            role=role,
            entries=entries,
            copy=copy,
            fresh=fresh,
            budget=budget,
            **reading.keywords(),
            **watcher.hooks,
        )

    deliver(job, format, as_json)


@anchor_command.command()
def verify(
    paths: Annotated[list[Path] | None, typer.Argument(help="Anchor files or folders. By default, anchors/.")] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Add a reading for each artifact that has changed.")
    ] = None,
    rubric: Rubric = None,
    budget: options.Budget = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Work out each score again from its file alone, and look for changed artifacts."""
    deliver(
        lambda watcher: trueup.verify_anchors(paths, rubric, judge, budget=budget, confirm=watcher.confirm),
        format,
        as_json,
    )
