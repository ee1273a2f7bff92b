"""One version of a skill on its scenarios: how it stands, and what it most needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from trueup.checks.stopping import Standing
from trueup.domain.reports.hardening import Diagnosis
from trueup.domain.reports.skill import Trial
from trueup.domain.scenarios import Scenario, Skill


@dataclass(frozen=True)
class Round:
    skill: Skill
    trials: Sequence[Trial]

    @property
    def accuracy(self) -> float:
        return fmean(trial.accuracy for trial in self.trials)

    @property
    def critical_met(self) -> set[tuple[str, int]]:
        return {
            (trial.scenario, place)
            for trial in self.trials
            for place, mark in enumerate(trial.marks)
            if mark.critical and mark.status == "met"
        }

    @property
    def standing(self) -> Standing:
        met, critical = len(self.critical_met), sum(mark.critical for trial in self.trials for mark in trial.marks)
        return Standing(self.accuracy, met, sum(len(trial.new_ambiguities) for trial in self.trials), critical - met)

    def beats(self, other: "Round") -> bool:
        """Whether it meets some critical item that the other does not."""
        return bool(self.critical_met - other.critical_met)

    def diagnosis(self, scenarios: Sequence[Scenario]) -> Diagnosis | None:
        found = [
            (rank, trial.accuracy, miss, item, {"task": scenario.prompt, "deliverable": trial.deliverable})
            for trial, scenario in zip(self.trials, scenarios, strict=True)
            for rank, miss, item in _misses(trial)
        ]
        if not found:
            return None
        _, _, miss, item, evidence = min(found, key=lambda miss: miss[:2])
        return Diagnosis(miss=miss, item=item, evidence=[evidence])


def _misses(trial: Trial) -> Iterator[tuple[int, str, str]]:
    """The lower the rank, the dearer: a critical miss fails the scenario, and a new ambiguity bars convergence."""
    marks = sorted(trial.marks, key=lambda mark: (mark.status == "met", not mark.critical, mark.status != "missed"))
    weakest = marks[0]
    if weakest.status != "met":
        rank = (0 if weakest.critical else 3) + (weakest.status == "partial")
        how = f"{'critical ' if weakest.critical else ''}{'miss' if weakest.status == 'missed' else 'partial miss'}"
        yield rank, f"{how} in {trial.scenario}: {weakest.reason}".removesuffix(": "), weakest.item
    for ambiguity in trial.new_ambiguities:
        yield 2, f"ambiguity in {trial.scenario}: {ambiguity}", weakest.item
    for claim in trial.false_claims:
        yield 5, f"false claim in {trial.scenario}: {claim}", weakest.item
