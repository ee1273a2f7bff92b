from pathlib import Path
from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver


@options.grouped
def command(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What to call the corpus.")],
    window: Annotated[str | None, typer.Option(metavar="SPAN", help="How far back to look: 90d by default.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Look back to this date instead.")] = None,
    description: Annotated[str | None, typer.Option(metavar="TEXT", help="Why the sample was taken.")] = None,
    per_pair: Annotated[
        int | None, typer.Option(metavar="N", help="The most cases of a stage and rubric: 30, or all of a file.")
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(metavar="N", help="The most cases over all stages: 500, or all of a file.")
    ] = None,
    cases: Annotated[
        Path | None, typer.Option("--from", metavar="CASES", help="Freeze a labelled file in place of attempts.")
    ] = None,
    seed: options.Seed = 0,
    author: options.Author = None,
    *,
    reading: options.Tables,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Freeze a sample of settled attempts as a corpus to measure judges on."""
    deliver(
        lambda _: trueup.capture(
            name,
            cases=cases,
            window=window,
            since=since,
            description=description,
            per_pair=per_pair,
            candidates=candidates,
            seed=seed,
            author=author,
            **reading.keywords(),
        ),
        format,
        as_json,
    )
