from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver


def command(
    judge: Annotated[str, typer.Option(metavar="SPEC", help="The judge to measure.")] = "local:base",
    budget: options.Budget = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """See a small model judge support answers under a vague rubric and a sharp one. Needs no key."""
    deliver(
        lambda watcher: trueup.demo(judge, budget=budget, confirm=watcher.confirm, on_progress=watcher.progress),
        format,
        as_json,
        only_informs=True,
    )
