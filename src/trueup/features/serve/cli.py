from typing import Annotated

import typer

from trueup.cli.output import fail
from trueup.domain.errors import InputError, StorageError


def serve_command(
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8765,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which others reach it. May be repeated.")
    ] = None,
) -> None:
    """Show the Quality page, every report and the cases behind them, and answer the JSON API."""
    from trueup.web.server import Server

    try:
        with Server(host, port, allow_host or ()) as server:
            print(server.greeting(), flush=True)
            server.wait()
    except (InputError, StorageError) as error:
        fail(str(error), 2)
