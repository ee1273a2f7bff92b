import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.report import Report
    from trueup.features.label.report import LabellingReport


@options.grouped
def label_command(
    cases: Annotated[Path | None, typer.Argument(help="A table of cases. By default, the last labelling.")] = None,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="What judge and labellers are told.")] = None,
    judge: options.Judges = None,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Recorded verdicts. --judge then names one of their judges.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The export: CASES.labelled.csv by default.")] = None,
    export: Annotated[bool, typer.Option("--export", help="Export the labels so far, and open no page.")] = False,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="What the labels are kept under: the rubric's name.")
    ] = None,
    holdout: Annotated[float, typer.Option(metavar="SHARE", help="The share kept for improve and arming.")] = 0.5,
    pool: Annotated[
        int | None, typer.Option(metavar="N", help="How many cases to draw from: 500, or all with recorded verdicts.")
    ] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="How often each judge is asked about a case.")] = 2,
    port: Annotated[int, typer.Option(metavar="N", help="The page's port. By default, any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser, when run in a terminal.")] = True,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    engine: options.Engine = None,
    seed: options.Seed = 0,
    author: options.Author = None,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Label cases on a page that picks the most telling ones, and says when there are enough."""

    def job(watcher: Watcher) -> "Report":
        def session(report: "LabellingReport") -> None:
            watcher.__exit__()
            _serve(report, port, browser)

        if cases is None:
            if rubric or judge or verdicts or name or any(reading.keywords().values()):
                raise InputError("give a table of cases, or no rubric, judge or verdicts to take up the last labelling")
            return trueup.resume_labelling(out=out, session=None if export else session)
        return trueup.label(
            cases,
            rubric,
            judge,
            verdicts=verdicts,
            out=out,
            name=name,
            holdout=holdout,
            pool=pool,
            trials=trials,
            seed=seed,
            budget=budget,
            concurrency=concurrency,
            batch=batch,
            engine=engine,
            author=author,
            **reading.keywords(),
            **watcher.hooks,
            session=None if export else session,
        )

    deliver(job, format, as_json)


def _serve(report: "LabellingReport", port: int, browser: bool) -> None:
    import webbrowser

    from trueup.render.blocks import printable
    from trueup.web.server import Server

    path = f"/label/{report.labelling or 'audit'}"
    for note in report.notes:
        print(printable(note))
    with Server(port=port) as server:
        print(f"Label at {server.link(path)}\nEach label is saved at once. Ctrl-C exports them.", flush=True)
        if browser and sys.stderr.isatty():
            webbrowser.open(server.link(path))
        server.wait()
