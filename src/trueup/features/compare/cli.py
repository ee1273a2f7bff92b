from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.report import Report


@options.grouped
def compare_command(
    cases: Annotated[Path | None, typer.Argument(help="A table of cases, or a folder of fixtures.")] = None,
    rubric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="The old rubric, then again for the new. A file, a git revision (HEAD:rubric.md) or a past version.",
        ),
    ] = None,
    judge: Annotated[list[str] | None, typer.Option(metavar="SPEC", help="The judge of both arms.")] = None,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Recorded trials: a table, or a folder of iterations.")
    ] = None,
    labels: options.Labels = None,
    old: Annotated[
        str | None, typer.Option(metavar="VARIANT", help="The recorded baseline, or a file of its verdicts.")
    ] = None,
    new: Annotated[
        str | None, typer.Option(metavar="VARIANT", help="The recorded change, or a file of its verdicts.")
    ] = None,
    field: Annotated[
        str | None, typer.Option(metavar="PATH", help="Where the class stands in the judge's own JSON.")
    ] = None,
    trials: Annotated[
        int, typer.Option(metavar="N", help="The trials that each arm starts with. 1 is a smoke test.")
    ] = 3,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    fresh: options.Fresh = False,
    dry_run: options.DryRun = False,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Compare two versions of a rubric on the same fixtures."""

    def job(watcher: Watcher) -> "Report":
        if len(judge or ()) > 1:
            raise InputError("a comparison has one judge. To set judges side by side, use: trueup calibrate")
        if dry_run and (verdicts or old or new):
            raise InputError("recorded verdicts cost nothing: leave out --dry-run")
        asked: dict[str, Any] = {"labels": labels, "field": field, "trials": trials, "fresh": fresh}
        asked |= reading.keywords()
        if dry_run:
            return trueup.estimate_comparison(cases, rubric, judge[0] if judge else None, **asked)
        return trueup.compare(
            cases,
            rubric,
            judge[0] if judge else None,
            verdicts=verdicts,
            old=old,
            new=new,
            budget=budget,
            concurrency=concurrency,
            **watcher.hooks,
            **asked,
        )

    deliver(job, format, as_json)
