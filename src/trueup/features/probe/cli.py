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
def probe_command(
    cases: options.Cases,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="What the judge is told.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="The judge to probe.")] = None,
    writer: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A model that writes the flaws, in place of rules.")
    ] = None,
    kinds: Annotated[
        list[str] | None, typer.Option("--kind", metavar="NAME", help="Only this kind of twin. May be repeated.")
    ] = None,
    per_kind: Annotated[int, typer.Option(metavar="N", help="The most twins of each kind.")] = 20,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the twins here, as cases.")] = None,
    seed: options.Seed = 0,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    fresh: options.Fresh = False,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Plant flaws in good work, and see which the judge misses. Needs no labels."""

    def job(watcher: Watcher) -> "Report":
        return trueup.probe(
            cases,
            rubric,
            judge,
            writer=writer,
            kinds=kinds or (),
            per_kind=per_kind,
            out=out,
            seed=seed,
            fresh=fresh,
            budget=budget,
            concurrency=concurrency,
            **reading.keywords(),
            **watcher.hooks,
        )

    deliver(job, format, as_json)
