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
def pass_rate_command(
    cases: Annotated[
        Path | None, typer.Argument(help="A table of the work. Without it: the work that armed gates decided.")
    ] = None,
    verdicts: Annotated[Path | None, typer.Option(metavar="FILE", help="Recorded verdicts, in place of calls.")] = None,
    labelled: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The labelled sample, where CASES does not hold the labels.")
    ] = None,
    corpus: Annotated[str | None, typer.Option(metavar="ID", help="A captured corpus as the labelled sample.")] = None,
    by_label: Annotated[
        bool, typer.Option("--by-label", help="The labelled cases were picked by their outcome, not at random.")
    ] = False,
    rubric: options.Rubrics = None,
    judge: options.Judges = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Estimate the true pass rate of work, correcting the judge's errors."""

    def job(watcher: Watcher) -> "Report":
        return trueup.pass_rate(
            cases,
            rubric,
            judge,
            verdicts=verdicts,
            labelled=labelled,
            corpus=corpus,
            by_label=by_label,
            budget=budget,
            concurrency=concurrency,
            **reading.keywords(),
            **watcher.hooks,
        )

    deliver(job, format, as_json)
