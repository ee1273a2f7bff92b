from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import trueup
from trueup.cli import options
from trueup.cli.output import deliver
from trueup.cli.watching import Watcher
from trueup.domain.errors import InputError, shown

if TYPE_CHECKING:
    from trueup.domain.report import Report


@options.grouped
def calibrate_command(
    cases: Annotated[Path | None, typer.Argument(help="A table of cases, or a known-issues.md.")] = None,
    rubric: options.Rubrics = None,
    judge: options.Judges = None,
    verdicts: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="In place of a judge: a table of verdicts, or verdict YAML files or folders."
        ),
    ] = None,
    labels: options.Labels = None,
    corpus: Annotated[
        str | None, typer.Option(metavar="ID", help="Score a captured corpus, in place of CASES.")
    ] = None,
    known_issues: Annotated[Path | None, typer.Option(metavar="FILE", help="A known-issues.md for the cases.")] = None,
    matcher: Annotated[
        str | None, typer.Option(metavar="SPEC", help="The judge that matches findings to issues described in prose.")
    ] = None,
    overrule: Annotated[
        list[str] | None, typer.Option(metavar="MATCH=yes|no", help="Say yourself whether an issue was found.")
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", help="How often a case is judged. By default 2, or 3 to 7 for the spread."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Judge every case in every trial: never stop early.")] = False,
    budget: options.Budget = None,
    concurrency: options.Concurrency = None,
    batch: options.Batch = False,
    engine: options.Engine = None,
    seed: options.Seed = 0,
    fresh: options.Fresh = False,
    dry_run: options.DryRun = False,
    author: options.Author = None,
    *,
    reading: options.Reading,
    format: options.Format = options.OutputFormat.text,
    as_json: options.Json = False,
) -> None:
    """Measure a judge and its rubric against labels, known issues and controls."""

    def job(watcher: Watcher) -> "Report":
        if corpus is not None:
            given = cases, verdicts or None, labels, known_issues, matcher, author
            if trials not in (None, 1) or any(its is not None for its in given):
                raise InputError(
                    "--corpus scores a frozen corpus once, as it is: give no verdicts, leave cases, labels and "
                    "--author to capture, and make the second trial with: trueup repeat"
                )
            return trueup.score_corpus(
                corpus,
                rubric,
                judge,
                fresh=fresh,
                dry_run=dry_run,
                budget=budget,
                concurrency=concurrency,
                batch=batch,
                engine=engine,
                **reading.keywords(),
                **watcher.hooks,
            )
        if cases is None:
            raise InputError("give a table of cases, or a captured corpus with --corpus ID")
        if dry_run and verdicts:
            raise InputError("recorded verdicts cost nothing: leave out --dry-run")
        if dry_run:
            return trueup.estimate(
                cases,
                rubric,
                judge,
                labels=labels,
                known_issues=known_issues,
                trials=trials,
                full=full,
                fresh=fresh,
                batch=batch,
                **reading.keywords(),
            )
        return trueup.calibrate(
            cases,
            rubric,
            judge,
            verdicts=verdicts or None,
            labels=labels,
            known_issues=known_issues,
            matcher=matcher,
            overrule=dict(map(_ruling, overrule or ())),
            trials=trials,
            full=full,
            seed=seed,
            fresh=fresh,
            budget=budget,
            concurrency=concurrency,
            batch=batch,
            engine=engine,
            author=author,
            **reading.keywords(),
            **watcher.hooks,
        )

    deliver(job, format, as_json)


def _ruling(text: str) -> tuple[str, bool]:
    match, _, answer = (part.strip().casefold() for part in text.partition("="))
    if answer not in ("yes", "no"):
        raise InputError(f"--overrule {shown(text)}: write MATCH=yes or MATCH=no")
    return match, answer == "yes"
