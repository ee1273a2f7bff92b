"""Runs a command's job, prints its report and exits with its code."""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

import typer

import trueup
from trueup.cli.options import OutputFormat
from trueup.cli.watching import Watcher
from trueup.domain.errors import EXIT_BAD_INPUT, EXIT_CUT_SHORT, InputError, InterruptedRun, StorageError

if TYPE_CHECKING:
    from trueup.domain.report import Report


def deliver(
    job: Callable[[Watcher], "Report"], format: OutputFormat, as_json: bool, *, only_informs: bool = False
) -> NoReturn:
    """A command that `only_informs` exits 0 whatever its report's state, unless it was cut short."""
    if as_json and format not in (OutputFormat.text, OutputFormat.json):
        fail(f"give --json or --format {format.value}, not both", EXIT_BAD_INPUT)
    try:
        # A user's own judge may print, and standard output is for the report alone.
        with contextlib.redirect_stdout(sys.stderr), Watcher() as watcher:
            report = job(watcher)
    except InterruptedRun as interrupt:
        report = interrupt.report
    except KeyboardInterrupt:
        fail("interrupted. The same command resumes it.", EXIT_CUT_SHORT)
    except StorageError as error:
        fail(f"{error}. What was saved is kept, and the same command resumes it.", EXIT_CUT_SHORT)
    except InputError as error:
        fail(str(error), EXIT_BAD_INPUT)
    try:
        _print(report, "json" if as_json else format.value)
    except OSError as error:
        # What is still buffered would fail again as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # A reader such as `head` has seen enough.
            fail(f"the report cannot be written: {error.strerror}. The ledger keeps every reply.", EXIT_CUT_SHORT)
    raise typer.Exit(0 if only_informs and not report.stopped else report.exit_code)


def _print(report: "Report", format: str) -> None:
    if format == OutputFormat.text.value:
        trueup.show(report)
    else:
        sys.stdout.write(trueup.format_report(report, format))
        if report.stopped:
            _complain(f"cut short: {report.stopped}")
    sys.stdout.flush()


def fail(message: str, code: int) -> NoReturn:
    _complain(message)
    raise typer.Exit(code)


def _complain(message: str) -> None:
    from trueup.render.blocks import printable

    print(f"trueup: {printable(message)}", file=sys.stderr)
