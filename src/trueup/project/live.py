"""Asks for judgments in growing blocks of a seeded order, and stops when the rest could change nothing."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.readiness.early_stopping import first_trial_settled, repeat_settled
from trueup.checks.readiness.measure import readiness
from trueup.domain import judgment_table
from trueup.domain.digest import digest_bytes
from trueup.domain.exchange import Draw, Plan
from trueup.domain.judgment import Judgment
from trueup.domain.settings import Settings
from trueup.judging.judge import Task
from trueup.project.setups import Setup
from trueup.runner.runner import Runner

FIRST_BLOCK = 40
_SMALLEST_BLOCK = 10
_GROWTH = 0.15
_CASES_IN_AN_ESTIMATE = 200
_TASKS_AT_ONCE = 50_000


class SampleProgress(NamedTuple):
    """How many cases, in the order of asking, have had their first trial and their repeats."""

    first: int = 0
    repeated: int = 0


@dataclass(eq=False)
class Sample:
    """One arm's way through its cases."""

    arm: Setup
    rows: list[int]
    trials: int
    reach: SampleProgress = field(default_factory=SampleProgress)
    cut_short: bool = False

    @classmethod
    def of(cls, arm: Setup, trials: int, seed: int, every_case: bool) -> "Sample":
        """A case's place depends on its id alone, so that adding cases keeps the replies already paid for."""
        frame = arm.corpus.frame
        ids = frame["id"].to_list()
        rows = range(len(ids)) if every_case else frame["label"].is_not_null().arg_true()
        order = sorted(rows, key=lambda row: digest_bytes(f"{seed} {ids[row]}".encode()))
        return cls(arm, order, min(trials, arm.judge.most_trials or trials))

    @property
    def whole(self) -> SampleProgress:
        return SampleProgress(len(self.rows), len(self.rows) if self.trials > 1 else 0)

    @property
    def partial(self) -> bool:
        return self.cut_short or self.reach != self.whole

    def tasks(self, reach: SampleProgress, series: str, stride: int = 1) -> Iterator[Task]:
        """Those that take the course from where it is to `reach`."""
        for trial in range(1, self.trials + 1):
            for case in self.arm.corpus.cases(self.rows[self.reach[trial > 1] : reach[trial > 1] : stride]):
                yield from self.arm.tasks(case, Draw(trial, series))

    def next_reach(self, outcomes: Outcomes | None, settings: Settings) -> SampleProgress:
        """The same reach again means that the course is over."""
        first, repeated = self.reach
        if outcomes is None:
            return SampleProgress(self._grown(first), 0)
        if first < len(self.rows) and not first_trial_settled(outcomes, settings):
            return SampleProgress(self._grown(first), repeated)
        checks = readiness(outcomes, settings)
        hopeless = any(check.state == "fail" for name, check in checks.items() if name != "self_consistency")
        if self.trials == 1 or hopeless or checks["decided_rows"].state != "pass":
            return self.reach
        if repeated and repeat_settled(outcomes, settings):
            return self.reach
        return SampleProgress(max(first, self._grown(repeated)), self._grown(repeated))

    def _grown(self, cases: int) -> int:
        return min(len(self.rows), max(FIRST_BLOCK, cases + max(_SMALLEST_BLOCK, math.ceil(cases * _GROWTH))))


def whole_plans(courses: Sequence[Sample], series: str, stride: int = 1) -> list[Plan[Judgment]]:
    return [c.arm.judge.plan(task) for c in courses for task in c.tasks(c.whole, series, stride)]


def sampling_stride(courses: Sequence[Sample]) -> int:
    """One case in this many is enough to tell what a run will cost."""
    return max(1, min(len(course.rows) for course in courses) // _CASES_IN_AN_ESTIMATE)


def ask_everything(runner: Runner, courses: Sequence[Sample], series: str) -> pl.DataFrame:
    return _advance(runner, {course: course.whole for course in courses}, series)


def ask_until_settled(
    runner: Runner,
    courses: Sequence[Sample],
    series: str,
    settings: Settings,
    line_up: Callable[[pl.DataFrame], Mapping[Subject, Outcomes]],
) -> pl.DataFrame:
    judgments = judgment_table.from_rows([])
    lined: Mapping[Subject, Outcomes] = {}
    while courses:
        steps = {course: course.next_reach(lined.get(course.arm.subject), settings) for course in courses}
        steps = {course: reach for course, reach in steps.items() if reach != course.reach}
        if not steps:
            break
        judgments = pl.concat([judgments, _advance(runner, steps, series)])
        # A block with gaps is no longer a random sample, so nothing may be concluded from it.
        courses = [course for course in steps if not course.cut_short]
        lined = line_up(judgments)
    return judgments


def _advance(runner: Runner, steps: Mapping[Sample, SampleProgress], series: str) -> pl.DataFrame:
    asked = ((course, task) for course, reach in steps.items() for task in course.tasks(reach, series))
    frames = [judgment_table.from_rows([])]
    while batch := list(islice(asked, _TASKS_AT_ONCE)):
        rows: list[dict[str, Any]] = []
        for (course, task), judgment in zip(batch, runner.run([c.arm.judge.plan(t) for c, t in batch]), strict=True):
            if judgment is None:
                course.cut_short = True
            else:
                _, judge, variant = course.arm.subject
                key = {"id": task.case.id, "judge": judge, "variant": variant, "order": task.order}
                rows.append(judgment_table.row(judgment, trial=task.draw.trial, **key))
        frames.append(judgment_table.from_rows(rows))
    for course, reach in steps.items():
        course.reach = reach
    return pl.concat(frames)
