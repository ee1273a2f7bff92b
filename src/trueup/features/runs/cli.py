from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.report import Report


def report_command(
    run: Annotated[str | None, typer.Argument(help="A run's id, or the start of it. The latest by default.")] = None,
    errors: Annotated[bool, typer.Option("--errors", help="List the cases where judge and label differ.")] = False,
    list_runs: Annotated[bool, typer.Option("--list", help="List the latest runs.")] = False,
    corpus: Annotated[
        str | None, typer.Option(metavar="ID", help="Show a captured corpus: its id, name or `latest`.")
    ] = None,
    history: Annotated[
        str | None,
        typer.Option(metavar="RUBRIC", help="Show every run of every version of a rubric, and write its log."),
    ] = None,
    where: options.Where = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Show a past run, or where its judge was wrong."""

    def job(_: Watcher) -> "Report":
        if sum(map(bool, (run or errors or where, list_runs, corpus, history))) > 1:
            raise InputError("--list, --corpus and --history each stand alone")
        if history:
            return trueup.history(history)
        if corpus:
            return trueup.corpus_report(corpus)
        if list_runs:
            return trueup.list_runs()
        return (trueup.errors if errors else trueup.report)(run, where=options.row_filter(where))

    deliver(job, format, as_json)
