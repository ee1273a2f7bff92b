"""A skill as the target of the hardening loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from trueup.checks.skill_round import Round
from trueup.checks.stopping import skill_stop
from trueup.domain.exchange import Plan
from trueup.domain.reports.hardening import Diagnosis, Stop
from trueup.domain.reports.skill import SkillReport, Trial
from trueup.domain.scenarios import Skill, Suite
from trueup.judging import skill_reading
from trueup.judging.skill_trial import Team
from trueup.judging.writer import Writer, Written
from trueup.workflows.hardening import HaltedError, Step, Target, completed
from trueup.workflows.run import Run
from trueup.workflows.user_edits import UserEdits

Value = TypeVar("Value")


@dataclass
class SkillTarget(Target[Round]):
    run: Run
    team: Team
    suite: Suite
    original: Skill
    editor: Writer | UserEdits | None
    parse: Callable[[str], Skill]
    before_first: Callable[[], None]
    before_holdout: Callable[[Skill], None]
    report: SkillReport
    baseline: Round | None = field(default=None, init=False)

    def first(self) -> Round:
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
        self.baseline = Round(self.original, trials[::2])
        return Round(self.original, trials[1::2])

    def stop(self, history: Sequence[Round]) -> Stop | None:
        return skill_stop([measured.standing for measured in history], self.suite.tier)

    def diagnose(self, history: Sequence[Round]) -> Diagnosis | None:
        return history[-1].diagnosis(self.suite.working)

    def step(self, history: Sequence[Round], diagnosis: Diagnosis | None) -> Step[Round]:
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
        return Step(Round(skill, self._usable(plans)), summary)

    def confirm(self, history: Sequence[Round], stop: Stop) -> Round | None:
        if stop != "converged" or self.suite.holdout is None:
            return None
        skill = history[-1].skill
        self.before_holdout(skill)
        trials: list[Trial] = self._usable([self.team.trial(skill, self.suite.holdout, "target", len(history) - 1)])
        return Round(skill, trials)

    def _usable(self, plans: Sequence[Plan[Written[Value]]]) -> list[Value]:
        """A reply that cannot be used is the harness's failure. It never counts against the skill."""
        values = []
        for written in completed(self.run, plans):
            if written.value is None:
                raise HaltedError(f"{written.fault}. It was not scored. Ask again with --fresh, or use another model.")
            values.append(written.value)
        return values
