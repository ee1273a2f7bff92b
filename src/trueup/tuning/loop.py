"""The one hardening loop: measure, diagnose, make one change, stop by rule, and confirm once on a hold-out.

The loop keeps no state. Run again, it takes the same steps from the ledger's replies and goes on where they end.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from trueup.checks.deciding import TOLERANCE
from trueup.domain.exchange import Plan
from trueup.project.run import Run
from trueup.tuning.report import Change, Diagnosis, HardeningReport, Stop

OVERFIT_DROP = 15
STALLED_AFTER = 3


def is_overfit(tuned_accuracy: float, holdout_accuracy: float) -> bool:
    return tuned_accuracy - holdout_accuracy >= OVERFIT_DROP - TOLERANCE


class HasAccuracy(Protocol):
    @property
    def accuracy(self) -> float:
        """In points, from 0 to 100."""


Measure = TypeVar("Measure", bound=HasAccuracy)
Outcome = TypeVar("Outcome")


class PausedError(Exception):
    """The next change is the user's to make."""


class HaltedError(Exception):
    """A measurement could not be finished. With no message, the run says why."""


@dataclass(frozen=True)
class Step(Generic[Measure]):
    measure: Measure
    """Of the version that stands after this step."""
    edit: str | None = None
    """What was changed to reach it, if anything."""


class Target(ABC, Generic[Measure]):
    """What is being hardened. Only `confirm` may touch the hold-out."""

    @abstractmethod
    def first(self) -> Measure: ...

    @abstractmethod
    def stop(self, history: Sequence[Measure]) -> Stop | None: ...

    @abstractmethod
    def diagnose(self, history: Sequence[Measure]) -> Diagnosis | None: ...

    @abstractmethod
    def step(self, history: Sequence[Measure], diagnosis: Diagnosis | None) -> Step[Measure]:
        """Make at most one change, and measure again."""

    @abstractmethod
    def confirm(self, history: Sequence[Measure], stop: Stop) -> Measure | None:
        """The last version on the hold-out, or None if it has not earned that."""


@dataclass
class LoopHistory(Generic[Measure]):
    history: list[Measure] = field(default_factory=list)
    holdout: Measure | None = None


def harden(target: Target[Measure], report: HardeningReport) -> LoopHistory[Measure]:
    """Writes the steps into `report`. Its `stop` stays None if the loop could not be finished."""
    course: LoopHistory[Measure] = LoopHistory()
    history, diagnosis = course.history, None
    try:
        history.append(target.first())
        while (stop := target.stop(history)) is None:
            diagnosis = target.diagnose(history)
            step = target.step(history, diagnosis)
            history.append(step.measure)
            report.iterations += 1
            if diagnosis and step.edit:
                report.changes.append(Change(miss=diagnosis.miss, item=diagnosis.item, edit=step.edit))
        course.holdout = held = target.confirm(history, stop)
        report.stop = "overfit" if held and is_overfit(history[-1].accuracy, held.accuracy) else stop
    except PausedError:
        report.stop, report.diagnosis = "paused", diagnosis
    except HaltedError as halt:
        report.notes.extend(halt.args)
    return course


def completed(run: Run, plans: Sequence[Plan[Outcome]]) -> list[Outcome]:
    """Every plan's outcome. Nothing may be concluded from a measurement with gaps."""
    outcomes = [outcome for outcome in run.runner.run(plans) if outcome is not None]
    if len(outcomes) < len(plans):
        raise HaltedError
    return outcomes
