from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.reports.base import Report


def command(
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Watch only this stage.")] = None,
    sample: Annotated[int, typer.Option(metavar="N", help="Cases to judge again for each armed pair.")] = 30,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Check armed judges for drift, and disarm those that declined."""

    def job(watcher: Watcher) -> "Report":
        return trueup.watch(
            stage,
            sample=sample,
            budget=budget,
            concurrency=concurrency,
            **watcher.hooks,
        )

    deliver(job, format, as_json)
