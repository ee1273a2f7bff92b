from pathlib import Path
from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver


def command(
    folder: Annotated[Path, typer.Argument(help="Where to write it.")] = Path(),
    example: Annotated[
        str, typer.Option(metavar="NAME", help="support: labelled answers. transcript: a rubric to grade.")
    ] = "support",
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Write a starter project: settings, a rubric and example cases."""
    deliver(lambda _: trueup.init(folder, example), format, as_json)
