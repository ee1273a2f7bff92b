import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver

command = typer.Typer()


@command.callback(invoke_without_command=True)
def write(
    context: typer.Context,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Write what is armed to a small file to commit, or verify that file."""
    if context.invoked_subcommand is None:
        deliver(lambda _: trueup.certificate(), format, as_json)


@command.command()
def verify(
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Fail when a rubric or judge no longer matches. Needs no key, ledger or network."""
    deliver(lambda _: trueup.verify_certificate(), format, as_json)
