from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.reports.base import Report


def command(
    month: Annotated[str | None, typer.Option(metavar="YYYY-MM", help="Another month than this one, or all.")] = None,
    limit: Annotated[float | None, typer.Option(metavar="USD", help="Set the workspace's monthly limit.")] = None,
    no_limit: Annotated[bool, typer.Option("--no-limit", help="Remove the monthly limit.")] = False,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Show spend by stage, judge, run and month, or set a monthly limit."""

    def job(_: Watcher) -> "Report":
        if (month is not None) + (limit is not None) + no_limit > 1:
            raise InputError("give only one of --month, --limit and --no-limit. A limit holds for every month.")
        every_run = as_json or format is options.OutputFormat.json
        if no_limit or limit is not None:
            return trueup.set_monthly_limit(limit, every_run=every_run)
        return trueup.spend(month, every_run=every_run)

    deliver(job, format, as_json)
