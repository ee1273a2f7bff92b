"""The commands that record work, arm a judge on it and let that judge gate more."""

import io
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.remote import workspace
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError
from trueup.read.text import read_text

if TYPE_CHECKING:
    from trueup.domain.report import Report


attempts_command = typer.Typer(no_args_is_help=True, help="Record attempts and their outcomes, and audit the gate.")

_OUTCOME = "accepted or reworked."


@attempts_command.command("import")
@options.grouped
def import_file(
    file: Annotated[Path, typer.Argument(help="A table of cases with a stage, a time and an outcome.")],
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="The stage of rows that name none.")] = None,
    labels: options.Labels = None,
    author: options.Author = None,
    *,
    reading: options.Tables,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Record the attempts in a file. Doing it twice changes nothing."""
    deliver(
        lambda _: workspace().import_attempts(
            file,
            labels=labels,
            stage=stage,
            author=author,
            **reading.keywords(),
        ),
        format,
        as_json,
    )


@attempts_command.command()
def settle(
    attempt: Annotated[str, typer.Argument(help="The attempt's id.")],
    outcome: Annotated[str, typer.Argument(help=_OUTCOME)],
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Record what became of one attempt."""
    deliver(lambda _: workspace().settle(attempt, outcome), format, as_json)


@attempts_command.command()
def audit(
    attempt: Annotated[str | None, typer.Argument(help="The id of an attempt in the queue.")] = None,
    outcome: Annotated[str, typer.Argument(help=_OUTCOME, show_default=False)] = "",
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Show this stage's queue only.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many to show.")] = 5,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Show the gated work that was drawn for a person to check, or answer for one piece of it."""
    deliver(
        lambda _: trueup.audit(attempt, outcome) if attempt else trueup.audit_queue(stage, limit=limit), format, as_json
    )


@options.grouped
def capture_command(
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="What to call the corpus.")],
    window: Annotated[str | None, typer.Option(metavar="SPAN", help="How far back to look: 90d by default.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Look back to this date instead.")] = None,
    description: Annotated[str | None, typer.Option(metavar="TEXT", help="Why the sample was taken.")] = None,
    per_pair: Annotated[
        int | None, typer.Option(metavar="N", help="The most cases of a stage and rubric: 30, or all of a file.")
    ] = None,
    candidates: Annotated[
        int | None, typer.Option(metavar="N", help="The most cases over all stages: 500, or all of a file.")
    ] = None,
    cases: Annotated[
        Path | None, typer.Option("--from", metavar="CASES", help="Freeze a labelled file in place of attempts.")
    ] = None,
    seed: options.Seed = 0,
    author: options.Author = None,
    *,
    reading: options.Tables,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Freeze a sample of settled attempts as a corpus to measure judges on."""
    deliver(
        lambda _: trueup.capture(
            name,
            cases=cases,
            window=window,
            since=since,
            description=description,
            per_pair=per_pair,
            candidates=candidates,
            seed=seed,
            author=author,
            **reading.keywords(),
        ),
        format,
        as_json,
    )


def repeat_command(
    scoring_run: Annotated[
        str | None, typer.Option(metavar="ID", help="The run of calibrate --corpus. The latest by default.")
    ] = None,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    engine: options.Engine = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Score a corpus a second time, and arm each judge that then passes every check."""
    deliver(
        lambda watcher: trueup.repeat(
            scoring_run,
            budget=budget,
            concurrency=concurrency,
            batch=batch,
            engine=engine,
            **watcher.hooks,
        ),
        format,
        as_json,
    )


_STDIN = "-"
_LIKE_A_PATH = re.compile(r"[\w./\\~-]+(/|\.(md|txt|json|jsonl|ya?ml|csv|diff|patch|html))", re.IGNORECASE)


def gate_command(
    work: Annotated[
        list[str] | None, typer.Argument(help="Files, folders or a git range such as main..HEAD. Else standard input.")
    ] = None,
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="The stage that the work is for.")] = None,
    input: Annotated[str | None, typer.Option(metavar="TEXT|FILE", help="What was asked for.")] = None,
    context: Annotated[str | None, typer.Option(metavar="TEXT|FILE", help="What the work should rest on.")] = None,
    author: options.Author = None,
    task: Annotated[str | None, typer.Option(metavar="ID", help="Ties together the attempts at one job.")] = None,
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME=TEXT", help="A further column that the rubric reads.")
    ] = None,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="Where trueup.toml names none.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="Where trueup.toml names none.")] = None,
    constants: options.Constants = None,
    budget: options.Budget = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Judge one piece of work. An armed judge sends bad work back (exit 1); any other only advises."""

    def job(_: Watcher) -> "Report":
        piped = _STDIN in work if work else not sys.stdin.isatty()
        report: Report = workspace().gate(
            _standard_input() if piped else None,
            stage=stage,
            files=[name for name in work or () if name != _STDIN],
            input=_text_or_file("input", input),
            context=_text_or_file("context", context),
            author=author,
            task=task,
            fields=options.named("--field", field),
            rubric=rubric,
            judge=judge,
            constants=options.constants_of(constants),
            budget=budget,
        )
        return report

    deliver(job, format, as_json)


def _standard_input() -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(sys.stdin.buffer.read()), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise InputError("standard input: not UTF-8 text") from None


def _text_or_file(field: str, given: str | None) -> str | None:
    if given and os.path.isfile(given):  # noqa: PTH113 - Path.is_file raises on text too long for a name.
        return read_text(Path(given))
    if given and _LIKE_A_PATH.fullmatch(given):  # The work would be judged against a misspelt name.
        raise InputError(f"--{field} {given}: there is no such file. If that is the text: --field {field}={given}")
    return given


def status_command(
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """List each stage and rubric: whether it is armed, its history, and what it lacks."""
    deliver(lambda _: trueup.status(), format, as_json)


def disarm_command(
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Needed when several stages are armed.")] = None,
    rubric: Annotated[str | None, typer.Option(metavar="NAME", help="Only this rubric of the stage.")] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Kept in the history.")] = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Take away a judge's power to send work back."""
    deliver(lambda _: trueup.disarm(stage, rubric=rubric, reason=reason), format, as_json)


def watch_command(
    stage: Annotated[str | None, typer.Option(metavar="NAME", help="Watch only this stage.")] = None,
    sample: Annotated[int, typer.Option(metavar="N", help="Cases to judge again for each armed pair.")] = 30,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Check armed judges for drift, and disarm those that declined."""

    def job(watcher: Watcher) -> "Report":
        return trueup.watch(
            stage,
            sample=sample,
            budget=budget,
            concurrency=concurrency,
            **watcher.hooks,
        )

    deliver(job, format, as_json)


certificate_command = typer.Typer()


@certificate_command.callback(invoke_without_command=True)
def write(
    context: typer.Context,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Write what is armed to a small file to commit, or verify that file."""
    if context.invoked_subcommand is None:
        deliver(lambda _: trueup.certificate(), format, as_json)


@certificate_command.command()
def verify(
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Fail when a rubric or judge no longer matches. Needs no key, ledger or network."""
    deliver(lambda _: trueup.verify_certificate(), format, as_json)
