"""Puts the commands together, and turns faults into one message and an exit code."""

import gc
import io
import os
import signal
import sys
import traceback
from typing import Annotated

import typer

import trueup
from trueup import registry
from trueup.cli.single_flags import refuse_repeated_flags

_EXIT_OUR_FAULT = 70


def build_app(called: str = "") -> typer.Typer:
    """With only the command `called`, if there is one of that name, which starts it sooner."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_top)
    for name in [called] if called in registry.COMMANDS else registry.COMMANDS:
        command, group = registry.command(name), registry.COMMANDS[name].group
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=group)
        else:
            app.command(name, rich_help_panel=group)(command)
    refuse_repeated_flags(app)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"trueup {trueup.__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Can this LLM judge, with this rubric, be trusted to act alone?"""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # How CI cancels a job.
    # Idle threads of numpy's and scipy's linear algebra otherwise spin for a tenth of a second each.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Imports and calls make many objects and few cycles; the default pace spends a tenth of the CPU looking.
    gc.set_threshold(500_000, 20, 100)
    try:
        build_app(*sys.argv[1:2])(prog_name="trueup")
    except Exception:
        # Python's own code for this is 1, which callers would read as a verdict.
        traceback.print_exc()
        sys.exit(_EXIT_OUR_FAULT)
    finally:
        gc.freeze()  # Spares the search for cycles among objects that the exit frees anyway.
