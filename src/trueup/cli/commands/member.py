from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver

command = typer.Typer(no_args_is_help=True, help="Manage the people and agents of a workspace.")

Name = Annotated[str, typer.Argument(help="The member's name.")]


@command.command()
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


@command.command("list")
def list_(format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """List the members."""
    deliver(lambda _: trueup.list_members(), format, as_json)


@command.command()
def revoke(name: Name, format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """Stop a member's token from working."""
    deliver(lambda _: trueup.revoke_member(name), format, as_json)


@command.command()
def rotate(name: Name, format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """Replace a member's token with a new one."""
    deliver(lambda _: trueup.rotate_token(name), format, as_json)


@command.command()
def approve_bars(format: options.Format = options.OutputFormat.text, as_json: options.Json = False) -> None:
    """Accept looser bars, or a waiver, in trueup.toml."""
    deliver(lambda _: trueup.approve_bars(), format, as_json)
