"""`spend` and `member`."""

from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.report import Report


def spend_command(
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


member_command = typer.Typer(no_args_is_help=True, help="Manage the people and agents of a workspace.")

Name = Annotated[str, typer.Argument(help="The member's name.")]


@member_command.command()
def add(
    name: Name,
    role: Annotated[
        str | None,
        typer.Option("--role", metavar="ROLE", help="owner, admin or member (the default, after the first owner)."),
    ] = None,
    agent: Annotated[bool, typer.Option("--agent", help="The token is for an agent or a pipeline.")] = False,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Add a member, and show their token once."""
    deliver(lambda _: trueup.add_member(name, role, agent=agent), format, as_json)


@member_command.command("list")
def list_(format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """List the members."""
    deliver(lambda _: trueup.list_members(), format, as_json)


@member_command.command()
def revoke(name: Name, format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """Stop a member's token from working."""
    deliver(lambda _: trueup.revoke_member(name), format, as_json)


@member_command.command()
def rotate(name: Name, format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """Replace a member's token with a new one."""
    deliver(lambda _: trueup.rotate_token(name), format, as_json)


@member_command.command()
def approve_bars(format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """Accept looser bars, or a waiver, in trueup.toml."""
    deliver(lambda _: trueup.approve_bars(), format, as_json)
