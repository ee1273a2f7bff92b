"""`demo` and `init`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.report import Report


def demo_command(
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


def init_command(
    folder: Annotated[Path, typer.Argument(help="Where to write it.")] = Path(),
    example: Annotated[
        str, typer.Option(metavar="NAME", help="support: labelled answers. transcript: a rubric to grade.")
    ] = "support",
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Write a starter project: settings, a rubric and example cases."""
    deliver(lambda _: trueup.init(folder, example), format, as_json)
