"""Grades a rubric on known issues and controls, from live judgments or recorded ones."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from trueup.checks.outcomes import Subject
from trueup.checks.results import causes_in
from trueup.checks.rubric.measure import RubricEvidence
from trueup.checks.rubric.scored_cases import artifacts_of, doubtful_span, grades_a_rubric, judged
from trueup.checks.rubric.spread import FEWEST_TRIALS, MOST_TRIALS
from trueup.domain import judgment_table
from trueup.domain.answering import models_in
from trueup.domain.case import Case
from trueup.domain.exchange import Draw
from trueup.domain.result import Result
from trueup.judging.entries import SHUFFLED, can_shuffle
from trueup.judging.judge import Task
from trueup.judging.view import visible
from trueup.ledger.rubrics import store_rubric
from trueup.project.issue_matching import (
    Graded,
    Matching,
    add_other_models,
    conclude_grading,
    first_chat_judge,
    match_issues,
)
from trueup.project.live import Sample, ask_everything
from trueup.project.project import Project
from trueup.project.recorded import Recording
from trueup.project.run import Run
from trueup.project.setups import Setup
from trueup.read.anchors import anchors_of
from trueup.stats.estimate import ALPHA, REPEATED_LOOKS_ALPHA

_CLEAN_CASES = _REPEATED_CASES = 30
_SHUFFLES = 2


@dataclass(frozen=True, eq=False)
class _Shuffling(Setup):
    def tasks(self, case: Case, draw: Draw) -> Iterator[Task]:
        yield Task(case, self.rubric, self.scale, draw, SHUFFLED)


class Examination:
    """One arm's part. Every flawed case and control is judged; a seeded sample serves for the rest."""

    def __init__(self, project: Project, arm: Setup, trials: int | None, seed: int, full: bool) -> None:
        self.arm, self._settings, self._may_deepen = arm, project.settings, trials is None
        self._known = known = artifacts_of(arm.corpus, arm.scale)
        held = anchors_of(project.settings.root, arm.rubric)
        alpha = REPEATED_LOOKS_ALPHA if self._may_deepen else ALPHA
        deterministic = arm.judge.deterministic or bool(arm.rubric and not arm.rubric.needs_judge)
        self.evidence = RubricEvidence(arm.rubric, known, held, deterministic=deterministic, alpha=alpha)
        self.judgments = judgment_table.from_rows([])
        course = Sample.of(arm, trials or FEWEST_TRIALS, seed, every_case=True)
        anchored = {its.anchor.anchor for its in held}
        fixed = [row for row in course.rows if known[row].is_control or known[row].case.id in anchored]
        flawed = [row for row in course.rows if known[row].issues]
        clean = [row for row in course.rows if known[row].clean][:_CLEAN_CASES]
        self._trials = course.trials
        self._once = course.rows if full else list(dict.fromkeys([*fixed, *flawed, *clean]))
        self._repeated = self._once if full else self._once[: len(fixed) + _REPEATED_CASES]

    @staticmethod
    def applies(arm: Setup) -> bool:
        return arm.scale.kind != "pairwise" and grades_a_rubric(arm.corpus)

    def opening(self) -> list[Sample]:
        return [Sample(self.arm, self._once, 1), Sample(self.arm, self._repeated, self._trials)]

    def ask(self, run: Run) -> None:
        """The opening trials, then one more at a time while the spread is undecided."""
        for course in self.opening():
            self._ask(run, course)
        most = min(MOST_TRIALS, self.arm.judge.most_trials or MOST_TRIALS) if self._may_deepen else 0
        while self._trials < most and not run.stopped and self._undecided():
            self._trials += 1
            self._ask(run, Sample(self.arm, self._repeated, self._trials))

    def shuffle(self, run: Run) -> None:
        """Only where that could make the rubric strong. Entries that are judged apart have no order to change."""
        arm = self.arm
        if run.stopped or (arm.rubric and arm.rubric.by_entry) or self.evidence.status(self._settings) != "provisional":
            return
        rows = [row for row in self._repeated if can_shuffle(visible(self._known[row].case, arm.rubric))]
        self._ask(run, Sample(_Shuffling(arm.stage, arm.corpus, arm.judge, arm.rubric, arm.scale), rows, _SHUFFLES))

    def _undecided(self) -> bool:
        check = self.evidence.spread(self._settings)
        return check.state == "unmeasured" and check.value is not None

    def _ask(self, run: Run, course: Sample) -> None:
        self.judgments = merged([self.judgments, ask_everything(run.runner, [course], run.series)])
        self.evidence.artifacts = judged(self._known, self.judgments, self.arm.rubric, self.arm.scale)


def examine(
    project: Project, run: Run, examined: Sequence[tuple[Examination, Result]], matching: Matching, corpus: str
) -> None:
    """Adds the rubric checks to each result."""
    for its, result in examined:
        its.ask(run)
        if not result.checks:
            result.causes = causes_in(its.judgments)
        result.notes += _reply_hint(its.arm, its.judgments)
        result.models = models_in({*result.models, *its.judgments["model"].drop_nulls()})
    graded = [Graded(result, its.evidence) for its, result in examined]
    chat = first_chat_judge(its.arm.judge for its, _ in examined)
    match_issues(project, run, graded, replace(matching, matcher=matching.matcher or chat))
    add_other_models(project, graded, corpus)
    for its, _ in examined:
        its.shuffle(run)
    conclude_grading(project, run, graded, corpus)


def _reply_hint(arm: Setup, judgments: pl.DataFrame) -> list[str]:
    """A model is told the form of its reply, but the author of a program is not."""
    unread = judgments["cause"].is_in(["unreadable", "off_scale"]).any()
    if arm.judge.style != "case" or not (arm.rubric and arm.rubric.asked) or not unread:
        return []
    example = {its.name: its.scale[1] if its.scale else "pass" for its in arm.rubric.asked}
    return [f"This rubric needs an answer to each criterion, as in {json.dumps(example, ensure_ascii=False)}."]


def merged(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(tables).unique(judgment_table.KEY, keep="first", maintain_order=True)


def graded_recording(project: Project, read: Recording, measured: Mapping[Subject, Result]) -> list[Graded]:
    """A rubric stands for the variant of its name, or for the only variant that there is."""
    corpus, scale, judgments, rubrics = read.corpus, read.scale, read.judgments, read.rubrics
    known = {stage: artifacts_of(part, scale) for stage, part in corpus.by_stage().items()}
    rows = judgments.partition_by("judge", "variant", as_dict=True)
    lone = rubrics[0] if len(rubrics) == 1 and judgments["variant"].n_unique() == 1 else None
    ids = {variant: set(its["id"]) for (variant,), its in judgments.group_by("variant")}
    graded = []
    for (stage, judge, variant), result in measured.items():
        rubric = next((its for its in rubrics if its.name == variant), lone)
        if rubric:
            store_rubric(project.ledger, rubric)
            result.rubric, result.rubric_version = result.rubric or rubric.name, rubric.version
        own = ids[variant]
        # One catalogue serves several rubrics, each with artifacts of its own.
        foreign = set().union(*(theirs for theirs in ids.values() if own.isdisjoint(theirs)))
        artifacts = judged(
            [its for its in known[stage] if its.case.id not in foreign], rows[judge, variant], rubric, scale
        )
        result.notes += filter(None, [doubtful_span(rows[judge, variant], rubric, scale)])
        graded.append(Graded(result, RubricEvidence(rubric, artifacts, anchors_of(project.settings.root, rubric))))
    return graded


def grade_recording(project: Project, run: Run, graded: Sequence[Graded], matching: Matching, corpus: str) -> None:
    match_issues(project, run, graded, matching)
    add_other_models(project, graded, corpus)
    conclude_grading(project, run, graded, corpus)
