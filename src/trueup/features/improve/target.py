"""A rubric as the target of the hardening loop."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from trueup.domain.judgment import CAUSES
from trueup.domain.rubric import Rubric
from trueup.features.improve.evaluator import Evaluator
from trueup.features.improve.known_issues import guarded, harm
from trueup.features.improve.measurement import Tally, gain
from trueup.features.improve.moves.editor import propose
from trueup.features.improve.moves.revision import Move, Revision
from trueup.features.improve.objectives import Aim, Correctness, Steadiness
from trueup.features.improve.report import ImprovementReport, TriedChange
from trueup.judging.writer import Writer
from trueup.stats.estimate import Estimate
from trueup.tuning.loop import STALLED_AFTER, HaltedError, Step, Target, completed
from trueup.tuning.report import Diagnosis, Stop
from trueup.tuning.user_edits import UserEdits

_HELD_FOR_SPREAD = 30
_WORTH_THE_HOLDOUT = 0.1
"""The level at which the gain on the tuning cases must stand before a hold-out is spent on it."""


@dataclass
class RubricTarget(Target[Tally]):
    """Works on correctness for as long as that gains, and then on steadiness."""

    bench: Evaluator
    correctness: Correctness
    steadiness: Steadiness | None
    holdout: Sequence[int]
    editor: Writer | UserEdits | None
    most_iterations: int
    parse: Callable[[str], Rubric]
    before_holdout: Callable[[Rubric], None]
    report: ImprovementReport
    original_on_holdout: Tally | None = field(default=None, init=False)
    spread_on_holdout: tuple[Estimate, Estimate, Estimate] | None = field(default=None, init=False)
    """Before, after, and how many cases it narrowed on. It is measured where a change was kept for it."""
    claims_steadiness: bool = field(default=False, init=False)
    """Whether the hold-out is to confirm the spread in place of kappa. It is settled before the hold-out is seen."""

    def __post_init__(self) -> None:
        self._aims: list[Aim] = [aim for aim in (self.correctness, self.steadiness) if aim]
        self._given_up: set[str] = set()
        self._failures, self._stalled, self._steadied = 0, False, False

    def first(self) -> Tally:
        tally = self.bench.tally(self.bench.original, self.correctness.rows)
        if silent := [said for said in tally.judgments if said.verdict is None]:
            cause = CAUSES[Counter(said.cause or "error" for said in silent).most_common(1)[0][0]]
            lack = f"{len(silent)} of {len(tally.case)} answers on the tuning cases hold no verdict; mostly, {cause}."
            if not self.correctness.can_start(tally):
                raise HaltedError(f"Nothing was tried: {lack}")
            self.report.notes.append(f"{lack} Kappa leaves them out.")
        return tally

    def stop(self, history: Sequence[Tally]) -> Stop | None:
        while self._aims:
            # With no editor there is nothing new to try once every stock change has failed.
            if self.diagnose(history) and (self.editor or not self._failures):
                if len(history) > self.most_iterations:
                    return "cap"
                if self._failures < STALLED_AFTER:
                    return None
                self._stalled = True
            self._aims, self._failures = self._aims[1:], 0
        return "stalled" if self._stalled else "converged"

    def diagnose(self, history: Sequence[Tally]) -> Diagnosis | None:
        return self._aims[0].diagnose(history[-1], self._failures)

    def step(self, history: Sequence[Tally], diagnosis: Diagnosis | None) -> Step[Tally]:
        assert diagnosis is not None, "the loop stops when nothing is left to mend"
        aim, holder, iteration = self._aims[0], history[-1], len(history)
        by_user, style = isinstance(self.editor, UserEdits), self.bench.style
        stock = [] if by_user else aim.stock(holder)
        stock = [move for move in stock if move.name not in self._given_up and (move.free or style != "replay")]
        candidates = aim.contest([*self._edited(holder, diagnosis, iteration), *stock], holder, fitting=not by_user)
        winner = next(
            (its for its in candidates if its.benefit and self._harmless(its.revision.rubric, holder.rubric)), None
        )
        self.report.tried += [
            TriedChange(iteration=iteration, edit=its.revision.edit, cases=its.cases, gain=its.gain, kept=its is winner)
            for its in candidates
            if its.revision.edit
        ]
        # The local judge answers each criterion apart, so trying one again is free. Any other is asked anew.
        if style != "question":
            self._given_up |= {its.move.name for its in candidates if not (its.move.free or (winner and its.promising))}
        self._failures = 0 if winner else self._failures + 1
        if winner is None:
            return Step(holder)
        self._steadied |= aim is self.steadiness
        tally = self.bench.tally(winner.revision.rubric, self.correctness.rows)
        return Step(tally, f"{winner.revision.edit} ({winner.benefit})")

    def confirm(self, history: Sequence[Tally], stop: Stop) -> Tally | None:
        first, last = history[0], history[-1]
        if last is first or not self.holdout:
            return None
        if not _stands(gain(last.against(first))):
            steadiness = self.steadiness if self._steadied else None
            if not (steadiness and _stands(steadiness.narrowing(last.rubric, first.rubric, steadiness.rows))):
                return None
            self.claims_steadiness = True
        self.before_holdout(last.rubric)
        self.original_on_holdout = self.bench.tally(first.rubric, self.holdout)
        if self._steadied and self.steadiness:
            held = replace(self.steadiness, rows=self.holdout[:_HELD_FOR_SPREAD])
            before, after = held.spread(first.rubric), held.spread(last.rubric)
            narrowed = held.narrowing(last.rubric, first.rubric, held.rows)
            self.spread_on_holdout = (before, after, narrowed) if before and after and narrowed else None
        return self.bench.tally(last.rubric, self.holdout)

    def _edited(self, holder: Tally, diagnosis: Diagnosis, iteration: int) -> list[Move]:
        if isinstance(self.editor, UserEdits):
            if (text := self.editor.next_text()) is None:
                self._aims.clear()
            elif (edited := self.parse(text)).answers == holder.rubric.answers:
                return [Move("yours", [Revision(edited, "your edit")])]
            else:
                self.report.notes.append(f"Iteration {iteration}: your edit allows other answers, so it was not tried.")
        elif self.editor:
            tried = [attempt.edit for attempt in self.report.tried]
            plan = propose(self.editor, holder.rubric, diagnosis, list(dict.fromkeys(tried)), str(iteration))
            (written,) = completed(self.bench.run, [plan])
            if written.value:
                return [Move("editor's", [written.value])]
            self.report.notes.append(f"Iteration {iteration}: {written.fault}.")
        return []

    def _harmless(self, new: Rubric, old: Rubric) -> bool:
        if not (rows := guarded(self.bench.known, self.correctness.rows)):
            return True
        loss = harm(self.bench.graded(old, rows), self.bench.graded(new, rows))
        if loss := loss or (self.steadiness.harm(new, old) if self.steadiness else None):
            self.report.notes.append(f"Iteration {self.report.iterations + 1}: a change was not kept, because {loss}.")
        return not loss


def _stands(gained: Estimate | None) -> bool:
    return gained is not None and gained.bounds(_WORTH_THE_HOLDOUT)[0] > 0
