"""Revises a rubric on some labelled cases, and keeps the revision only if the others confirm it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from trueup.checks import holdout, safeguards
from trueup.checks.deciding import measured
from trueup.checks.scores import artifacts_of
from trueup.checks.tally import Tally, gain
from trueup.checks.truth import Truth
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import FIRST_DRAW
from trueup.domain.progress import Progress
from trueup.domain.reports.base import State
from trueup.domain.reports.improvement import BeforeAfter, Figures, ImprovementReport
from trueup.domain.rubric import Rubric
from trueup.domain.settings import Bar
from trueup.domain.table_options import ColumnMap, RowFilter, TableOptions
from trueup.ledger.database import Ledger
from trueup.ledger.rubrics import store_rubric
from trueup.read.anchors import anchors_of, with_frozen
from trueup.read.cases import freeze
from trueup.read.revised_rubric import revised_text
from trueup.read.rubric import RubricSource, parse_rubric, rubric_text
from trueup.read.table import TableSource
from trueup.read.text import read_text
from trueup.workflows import exposure, revisions
from trueup.workflows.arms import Arm, fitted, line_up_arms, several
from trueup.workflows.bench import Bench
from trueup.workflows.calibrate import read_with_issues
from trueup.workflows.hardening import Course, harden
from trueup.workflows.improve_loop import RubricTarget
from trueup.workflows.project import JudgeSource, Project
from trueup.workflows.run import Limits, Run
from trueup.workflows.user_edits import UserEdits
from trueup.workflows.writers import USER, open_writer

_LIKELY_PASSES = 8
"""How many times over the tuning cases a whole run is likely to pay for, hold-out included."""
_BY_ISSUES = "Known issues stand in for labels: a miss is work with an issue unflagged, and a false fail a false alarm."
_BY_HAND = "With so few artifacts, edit the rubric yourself, and grade each version with trueup calibrate."


def improve(
    cases: TableSource,
    rubric: RubricSource | None = None,
    judge: JudgeSource | None = None,
    *,
    known_issues: str | PathLike[str] | None = None,
    editor: JudgeSource | None = None,
    iterations: int = 6,
    no_edit: bool = False,
    apply: bool = False,
    seed: int = 0,
    budget: float | None = None,
    concurrency: int | None = None,
    columns: ColumnMap | None = None,
    where: RowFilter | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> ImprovementReport:
    """Try one change at a time on part of the labelled `cases`, then test the result once on a hold-out.

    `editor` is a model that proposes further changes, or "user" to pause for your own edits to the rubric's file.
    """
    limits, by_user = Limits(budget, concurrency, confirm, on_progress), editor == USER
    if iterations < 1:
        raise InputError("iterations must be 1 or more")
    if no_edit and not by_user:
        raise InputError("--no-edit needs --editor user")
    with Project(TableOptions.of(columns, where)) as project:
        read = read_with_issues(project, cases, known_issues, with_work=True)
        table = read.cases
        arm, *others = line_up_arms(project, table, several(rubric), several(judge)).arms
        if others:
            raise InputError("improve works on one rubric and one stage at a time. Choose with --where stage=NAME.")
        if arm.rubric is None:
            raise InputError("name the rubric to improve: --rubric FILE")
        if anchors := anchors_of(project.settings.root, arm.rubric):
            arm = replace(arm, corpus=freeze(with_frozen(table, anchors), arm.scale))
        corpus = safeguards.labelled_by_issues(arm.corpus, arm.scale)
        by_issues, arm = corpus is not arm.corpus, replace(arm, corpus=corpus)
        assert arm.rubric
        file = _file_of(rubric, project, arm)
        if file is None and (by_user or apply):
            raise InputError("--apply and --editor user need the rubric as a file")
        path = file or Path("rubric.md")
        on_disk = read_text(path) if file else rubric_text(arm.rubric, path)
        model = open_writer(project, editor) if editor and not by_user else None

        def parse(text: str) -> Rubric:
            return fitted(parse_rubric(text, path), table)

        ledger, asked = project.ledger, digest(arm.corpus.id, arm.judge.fingerprint, seed)
        edits = UserEdits(ledger, digest(asked, str(path.resolve())), on_disk, no_edit) if by_user else None
        original = parse(edits.original) if edits else arm.rubric
        loop = edits.loop if edits else digest(asked, original.version, model and model.fingerprint, iterations)
        truth, identities = Truth.of(arm.corpus, arm.scale, arm.scale.classes), exposure.identities(arm.corpus)
        split = _split(ledger, truth, identities, loop, by_user, seed)
        report = ImprovementReport(
            source=str(file or original.name), rubric=file and str(file), judge=arm.judge.name, state="unmeasured"
        )
        report.notes += read.notes
        if not (holdout.is_enough(truth, split.tuning) and holdout.is_enough(truth, split.holdout)):
            report.notes += [_too_few(split), *[_BY_HAND] * by_issues]
            return report
        report.notes += [_BY_ISSUES] * by_issues
        first = replace(arm, rubric=original)
        tasks = [task for case in arm.corpus.cases(split.tuning) for task in first.tasks(case, FIRST_DRAW)]
        limits.approve(project, lambda: [arm.judge.plan(task) for task in tasks], _LIKELY_PASSES)

        # In this order, so that the original is known to be older than the tuning.
        store_rubric(ledger, original)
        guarded = safeguards.guarded(arm.corpus, arm.scale, split.tuning)
        tuning = Corpus(arm.corpus.frame[sorted({*split.tuning, *guarded})])
        exposure.record_tuning(ledger, tuning)

        def spend(final: Rubric) -> None:
            exposure.record_tuning(ledger, tuning, final)
            exposure.spend(ledger, loop, final.version, [identities[row] for row in split.holdout])
            store_rubric(ledger, final)

        with Run(project, report.kind, loop, limits) as run:
            bench = Bench(
                run, arm, truth, original, arm.judge.style, artifacts_of(corpus, arm.scale) if by_issues else ()
            )
            most_spread = project.settings.bars["spread"].target
            target = RubricTarget(bench, split, guarded, model or edits, iterations, most_spread, parse, spend, report)
            course = harden(target, report)
            if report.stop is not None:
                _conclude(report, course, target.original_on_holdout)
            if report.stop not in (None, "paused"):
                _hand_over(
                    report, course.history[-1].rubric, path, edits.original if edits else on_disk, on_disk, apply
                )
                if edits:
                    edits.end()
            if report.holdout and exposure.exposed_cases(ledger, arm.corpus, original).gather(split.holdout).any():
                report.notes.append(
                    "The original was written after errors on the hold-out were shown: both figures are optimistic."
                )
            return run.finish(report)


def _file_of(rubric: RubricSource | None, project: Project, arm: Arm) -> Path | None:
    if rubric is None:
        return project.settings.root / str(project.settings.stage(arm.stage).rubric or project.settings.rubric)
    return None if isinstance(rubric, Rubric | Mapping) else Path(rubric)


def _split(ledger: Ledger, truth: Truth, identities: list[str], loop: str, by_user: bool, seed: int) -> holdout.Split:
    spent = exposure.spent(ledger, but=loop)
    seen = np.array([identity in spent for identity in identities])
    if by_user:  # What the user has read cannot reach a model editor, but it does reach their own edits.
        seen |= exposure.shown_cases(ledger, truth.corpus).to_numpy()
    return holdout.split(truth, identities, exposure.tuned_cases(ledger, truth.corpus).to_numpy(), seen, seed)


def _too_few(split: holdout.Split) -> str:
    used = f" {split.withheld:,} cannot be held out, as they were tuned on, shown or spent before." * bool(
        split.withheld
    )
    more = max(0, holdout.FEWEST_CASES - len(split.tuning)) + max(0, holdout.FEWEST_CASES - len(split.holdout))
    return (
        f"Nothing was tried. It takes {holdout.FEWEST_CASES} labelled cases to tune on and {holdout.FEWEST_CASES} to "
        f"hold out, each with more than one outcome, and there are {len(split.tuning)} and {len(split.holdout)}.{used} "
        + (f"Label at least {more} more." if more else "Label more cases of the rarer outcome.")
    )


def _conclude(report: ImprovementReport, course: Course[Tally], original: Tally | None) -> None:
    report.tuning = _before_after(course.history[0], course.history[-1])
    if not (original and course.holdout):
        return
    report.holdout, report.state = _before_after(original, course.holdout), "fail"
    if gained := gain(course.holdout.against(original)):
        # Beating a rubric that is worse than chance proves nothing unless the new one is better than chance.
        better = gained.value > 0 and (report.holdout.after.kappa or 0) > 0 and report.stop != "overfit"
        sure = gained.bounds()[0] > 0 and (report.holdout.after.low or 0) > 0
        state: State = "fail" if not better else "pass" if sure else "unmeasured"
        more = "label more cases: the hold-out is too small to confirm this gain" if state == "unmeasured" else None
        report.gain, report.state = measured(state, gained, Bar(target=0, floor=0), more), state
    report.improved = report.state == "pass"


def _before_after(before: Tally, after: Tally) -> BeforeAfter:
    return BeforeAfter(cases=len(set(before.case.tolist())), before=_figures(before), after=_figures(after))


def _figures(tally: Tally) -> Figures:
    figures = Figures(agreement=tally.accuracy / 100)
    if kappa := tally.kappa:
        figures.kappa, (figures.low, figures.high) = kappa.value, kappa.bounds()
    own = tally.against(tally)
    figures.false_fail, figures.false_pass = (
        float(np.average(errors[0], weights=errors[2].weight)) if errors and len(errors[0]) else None
        for errors in (own.errors(accepted=True), own.errors(accepted=False))
    )
    return figures


def _hand_over(report: ImprovementReport, final: Rubric, path: Path, original: str, on_disk: str, apply: bool) -> None:
    if not report.improved:
        if original != on_disk:
            report.rubric = str(revisions.save_copy(path, original, "original"))
            report.notes.append(f"{path} still holds your edits. The original is in {report.rubric}.")
        return
    unchanged = path.is_file() and parse_rubric(on_disk, path).version == final.version
    text = on_disk if unchanged else revised_text(final, on_disk, path)
    report.diff = revisions.diff(original, text, path.name)
    if unchanged:
        return
    if apply and read_text(path) == on_disk:
        report.notes.append(f"The original is kept in {revisions.save_copy(path, on_disk, 'original')}.")
        revisions.apply(path, text)
        report.applied = True
    else:
        # A criterion's Python file is found from the rubric's folder.
        beside = any(criterion.python for criterion in final.criteria)
        report.rubric = str(revisions.save_copy(path, text, "improved", path.parent if beside else Path()))
