from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.reports.base import Report


def command(
    judge: Annotated[str, typer.Option(metavar="SPEC", help="The judge to measure.")] = "local:base",
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the report goes as a page.")] = Path(
        "trueup-demo.html"
    ),
    budget: options.Budget = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """See a small model judge support answers under a vague rubric and a sharp one. Needs no key."""

    def job(watcher: Watcher) -> "Report":
        from trueup.read.saving import save_text

        report = trueup.demo(judge, budget=budget, **watcher.hooks)
        save_text(out, trueup.format_report(report, "html"))
        report.notes.append(f"Wrote this report, with pictures, to {out}. To read the cases behind it: trueup serve")
        return report

    deliver(job, format, as_json, only_informs=True)
