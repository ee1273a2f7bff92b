"""How many cases and trials a live run asks for, and the start of such a run."""

from collections.abc import Sequence
from dataclasses import dataclass

from trueup.checks.rubric.spread import FEWEST_TRIALS
from trueup.domain.errors import InputError
from trueup.ledger.frames import store_corpus
from trueup.ledger.rubrics import store_rubric
from trueup.project.live import Sample, sampling_stride, whole_plans
from trueup.project.project import Project
from trueup.project.run import Run, RunSettings
from trueup.project.setups import Lineup, Setup


@dataclass(frozen=True)
class Sampling:
    trials: int | None = None
    """Left out, each check takes as many as it needs."""
    full: bool = False
    seed: int = 0
    fresh: bool = False

    def __post_init__(self) -> None:
        if self.trials is not None and not 1 <= self.trials <= 100:
            raise InputError("trials must be from 1 to 100")

    def courses(self, lineup: Lineup) -> list[Sample]:
        return [Sample.of(arm, self.trials or self._usual(arm), self.seed, every_case=self.full) for arm in lineup.arms]

    def _usual(self, arm: Setup) -> int:
        return FEWEST_TRIALS if self.full and arm.rubric and arm.rubric.scored else 2


def open_run(
    project: Project, kind: str, lineup: Lineup, courses: Sequence[Sample], sampling: Sampling, limits: RunSettings
) -> Run:
    """Asks before a dear run, and saves what the run is about."""
    stride = sampling_stride(courses)
    limits.approve(project, lambda: whole_plans(courses, "unasked" if sampling.fresh else "", stride), stride)
    for rubric in {arm.rubric.version: arm.rubric for arm in lineup.arms if arm.rubric}.values():
        store_rubric(project.ledger, rubric)
    corpus = store_corpus(project.ledger, lineup.corpus)
    return Run(project, kind, lineup.identity, limits, corpus=corpus, fresh=sampling.fresh)
