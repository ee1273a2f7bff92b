from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.report import Report


@options.grouped
def judge_command(
    cases: options.Cases,
    rubric: options.Rubrics = None,
    judge: options.Judges = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the verdict table here.")] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="How often each case is judged.")] = 1,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    engine: options.Engine = None,
    fresh: options.Fresh = False,
    dry_run: options.DryRun = False,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Grade cases into a verdict table."""

    def job(watcher: Watcher) -> "Report":
        if dry_run:
            return trueup.estimate(
                cases, rubric, judge, trials=trials, full=True, fresh=fresh, batch=batch, **reading.keywords()
            )
        return trueup.judge(
            cases,
            rubric,
            judge,
            out=out,
            trials=trials,
            fresh=fresh,
            budget=budget,
            concurrency=concurrency,
            batch=batch,
            engine=engine,
            **reading.keywords(),
            **watcher.hooks,
        )

    deliver(job, format, as_json)
