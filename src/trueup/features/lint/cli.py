from pathlib import Path
from typing import Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver


def lint_command(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Rubrics, anchors or folders. By default, those of the project.")
    ] = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Find faults in rubrics and anchors, with no model call."""
    deliver(lambda _: trueup.lint(files), format, as_json)
