from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver


def command(
    scoring_run: Annotated[
        str | None, typer.Option(metavar="ID", help="The run of calibrate --corpus. The latest by default.")
    ] = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    engine: options.Engine = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Score a corpus a second time, and arm each judge that then passes every check."""
    deliver(
        lambda watcher: trueup.repeat(
            scoring_run,
            budget=budget,
            concurrency=concurrency,
            batch=batch,
            engine=engine,
            **watcher.hooks,
        ),
        format,
        as_json,
    )
