from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.report import Report


def score_command(
    rubric: Annotated[Path, typer.Option(metavar="FILE", help="The audit's checks, as `items`.")],
    snapshot: Annotated[Path, typer.Option(metavar="DIR", help="The folder that holds audit.filled.json.")],
    responses: Annotated[Path | None, typer.Option(metavar="FILE", help="What the models answered.")] = None,
    mock: Annotated[bool, typer.Option("--mock", help="Make up responses from the baseline.")] = False,
    judge: options.Judges = None,
    live: Annotated[bool, typer.Option("--live", help="Allow --judge in CI.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the result here, as JSON.")] = None,
    budget: options.Budget = None,
    fresh: options.Fresh = False,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Score models' responses to an audit against its baseline."""

    def job(watcher: Watcher) -> "Report":
        return trueup.score(
            rubric,
            snapshot,
            responses,
            mock=mock,
            judge=judge,
            live=live,
            out=out,
            fresh=fresh,
            budget=budget,
            **watcher.hooks,
        )

    deliver(job, format, as_json)
