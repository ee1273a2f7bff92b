from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher

if TYPE_CHECKING:
    from trueup.domain.report import Report


@options.grouped
def improve_command(
    cases: options.Cases,
    rubric: Annotated[Path | None, typer.Option(metavar="FILE", help="The rubric to improve.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="SPEC", help="The judge that will use it.")] = None,
    known_issues: Annotated[Path | None, typer.Option(metavar="FILE", help="A known-issues.md for the cases.")] = None,
    matcher: Annotated[
        str | None, typer.Option(metavar="SPEC", help="The judge that matches findings to issues described in prose.")
    ] = None,
    editor: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A model that proposes further changes, or `user` for you.")
    ] = None,
    iterations: Annotated[int, typer.Option(metavar="N", help="The most rounds of changes.")] = 6,
    no_edit: Annotated[bool, typer.Option("--no-edit", help="End your edits, and test the result.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write a confirmed gain to the rubric's file.")] = False,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Revise a rubric, and keep the revision only if untouched cases confirm it."""

    def job(watcher: Watcher) -> "Report":

        return trueup.improve(
            cases,
            rubric,
            judge,
            known_issues=known_issues,
            matcher=matcher,
            editor=editor,
            iterations=iterations,
            no_edit=no_edit,
            apply=apply,
            seed=seed,
            budget=budget,
            concurrency=concurrency,
            **reading.keywords(),
            **watcher.hooks,
        )

    deliver(job, format, as_json)
