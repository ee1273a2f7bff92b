from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError

if TYPE_CHECKING:
    from trueup.domain.report import Report


def skill_command(
    words: Annotated[
        list[str], typer.Argument(metavar="[init] TARGET", help="A skill's folder, its SKILL.md, or any prompt file.")
    ],
    executor: Annotated[
        str | None,
        typer.Option("--executor", "--judge", metavar="SPEC", help="The chat model or agent that does the tasks."),
    ] = None,
    reviewer: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Marks the work. By default, the executor's model afresh.")
    ] = None,
    scenarios: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, scenarios.yaml or evals/evals.json beside it.")
    ] = None,
    stakes: Annotated[str | None, typer.Option(metavar="TIER", help="high, standard or low.")] = None,
    harden: Annotated[bool, typer.Option("--harden", help="Mend the skill, one change at a time.")] = False,
    editor: Annotated[
        str | None, typer.Option(metavar="SPEC", help="The model that makes the changes. By default, you do.")
    ] = None,
    no_edit: Annotated[bool, typer.Option("--no-edit", help="Go on from a pause without an edit.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Write a revision that passed to the skill's file.")] = False,
    new_run: Annotated[bool, typer.Option("--new-run", help="Start a new evaluation with changed scenarios.")] = False,
    fresh: options.Fresh = False,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Measure what a skill adds to an agent, and harden it. `skill init TARGET` drafts its scenarios."""

    def job(watcher: Watcher) -> "Report":

        drafting = words[0] == "init"
        target, *others = words[drafting:] or ["."]
        if others:
            raise InputError("give one skill: trueup skill [init] TARGET")
        if drafting and (reviewer or scenarios or harden or editor or no_edit or apply or new_run or fresh):
            raise InputError("skill init takes only --executor, --stakes and --budget")
        if drafting:
            return trueup.skill_init(target, executor, stakes=stakes, budget=budget)
        return trueup.skill(
            target,
            executor,
            reviewer=reviewer,
            scenarios=scenarios,
            stakes=stakes,
            harden=harden,
            editor=editor,
            no_edit=no_edit,
            apply=apply,
            new_run=new_run,
            fresh=fresh,
            budget=budget,
            concurrency=concurrency,
            **watcher.hooks,
        )

    deliver(job, format, as_json)
