from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.reports.base import Report


def command(
    cases: options.Cases,
    rubric: options.Rubrics = None,
    judge: options.Judges = None,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Recorded verdicts, in place of a judge.")
    ] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="How often each case is judged.")] = 2,
    full: Annotated[bool, typer.Option("--full", help="Judge every case in every trial: never stop early.")] = False,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    seed: options.Seed = 0,
    fresh: options.Fresh = False,
    dry_run: options.DryRun = False,
    author: options.Author = None,
    columns: options.Columns = None,
    where: options.Where = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Measure a judge and its rubric against labelled cases."""

    def job(watcher: Watcher) -> "Report":
        named, kept = options.column_map(columns), options.row_filter(where)
        if dry_run and verdicts:
            raise InputError("recorded verdicts cost nothing: leave out --dry-run")
        if dry_run:
            return trueup.estimate(
                cases, rubric, judge, trials=trials, full=full, fresh=fresh, columns=named, where=kept
            )
        return trueup.calibrate(
            cases,
            rubric,
            judge,
            verdicts=verdicts,
            trials=trials,
            full=full,
            seed=seed,
            fresh=fresh,
            budget=budget,
            concurrency=concurrency,
            author=author,
            columns=named,
            where=kept,
            confirm=watcher.confirm,
            on_progress=watcher.progress,
        )

    deliver(job, format, as_json)
