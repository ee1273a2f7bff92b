"""A skill as the target of the hardening loop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeVar

from trueup.domain.exchange import Plan
from trueup.features.skill import reading as skill_reading
from trueup.features.skill.report import SkillReport, Trial
from trueup.features.skill.scenarios import Scenario, Skill, Suite
from trueup.features.skill.stopping import SkillScore, skill_stop
from trueup.features.skill.trial import Team
from trueup.judging.writer import Writer, WriterReply
from trueup.project.run import Run
from trueup.tuning.loop import HaltedError, Step, Target, completed
from trueup.tuning.report import Diagnosis, Stop
from trueup.tuning.user_edits import UserEdits


@dataclass(frozen=True)
class SkillRound:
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
    def standing(self) -> SkillScore:
        met, critical = len(self.critical_met), sum(mark.critical for trial in self.trials for mark in trial.marks)
        return SkillScore(self.accuracy, met, sum(len(trial.new_ambiguities) for trial in self.trials), critical - met)

    def beats(self, other: "SkillRound") -> bool:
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


Value = TypeVar("Value")


@dataclass
class SkillTarget(Target[SkillRound]):
    run: Run
    team: Team
    suite: Suite
    original: Skill
    editor: Writer | UserEdits | None
    parse: Callable[[str], Skill]
    before_first: Callable[[], None]
    before_holdout: Callable[[Skill], None]
    report: SkillReport
    baseline: SkillRound | None = field(default=None, init=False)

    def first(self) -> SkillRound:
        (self.report.mismatches,) = self._usable(
            [skill_reading.mismatches(self.team.reviewer, self.original, self.team.series)]
        )
        if self.report.mismatches:
            raise HaltedError
        self.before_first()
        working = self.suite.working
        trials = self._usable(
            [self.team.trial(self.original, s, arm) for s in working for arm in ("baseline", "target")]
        )
        self.baseline = SkillRound(self.original, trials[::2])
        return SkillRound(self.original, trials[1::2])

    def stop(self, history: Sequence[SkillRound]) -> Stop | None:
        return skill_stop([measured.standing for measured in history], self.suite.tier)

    def diagnose(self, history: Sequence[SkillRound]) -> Diagnosis | None:
        return history[-1].diagnosis(self.suite.working)

    def step(self, history: Sequence[SkillRound], diagnosis: Diagnosis | None) -> Step[SkillRound]:
        """With nothing to mend, the same text is measured again: convergence must be seen, not assumed."""
        skill, summary, iteration = history[-1].skill, None, len(history)
        if diagnosis and isinstance(self.editor, Writer):
            series = f"{self.team.series} {iteration}"
            ((text, summary),) = self._usable(
                [skill_reading.edit(self.editor, skill, diagnosis, self.report.changes, series)]
            )
            skill, summary = self.parse(text), summary if text != skill.text else None
        elif diagnosis and isinstance(self.editor, UserEdits) and (edited := self.editor.next_text()):
            skill, summary = self.parse(edited), "your edit"
        known = [said for earlier in history for trial in earlier.trials for said in trial.new_ambiguities]
        plans = [self.team.trial(skill, scenario, "target", iteration, known) for scenario in self.suite.working]
        return Step(SkillRound(skill, self._usable(plans)), summary)

    def confirm(self, history: Sequence[SkillRound], stop: Stop) -> SkillRound | None:
        if stop != "converged" or self.suite.holdout is None:
            return None
        skill = history[-1].skill
        self.before_holdout(skill)
        trials: list[Trial] = self._usable([self.team.trial(skill, self.suite.holdout, "target", len(history) - 1)])
        return SkillRound(skill, trials)

    def _usable(self, plans: Sequence[Plan[WriterReply[Value]]]) -> list[Value]:
        """A reply that cannot be used is the harness's failure. It never counts against the skill."""
        values = []
        for written in completed(self.run, plans):
            if written.value is None:
                raise HaltedError(f"{written.fault}. It was not scored. Ask again with --fresh, or use another model.")
            values.append(written.value)
        return values
