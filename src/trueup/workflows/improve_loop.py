"""A rubric as the target of the hardening loop."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from trueup.checks.holdout import Split, is_enough
from trueup.checks.safeguards import harm
from trueup.checks.scores import Artifact
from trueup.checks.stopping import STALLED_AFTER
from trueup.checks.tally import Tally, gain
from trueup.domain.judgment import CAUSES
from trueup.domain.reports.hardening import Diagnosis, Stop
from trueup.domain.reports.improvement import Attempt, ImprovementReport
from trueup.domain.rubric import Rubric
from trueup.judging.prompts import as_text
from trueup.judging.revising.editor import propose
from trueup.judging.revising.revision import Move, Revision
from trueup.judging.revising.stock import example_moves, stock_moves
from trueup.judging.view import visible
from trueup.judging.writer import Writer
from trueup.workflows.bench import Bench, Entry
from trueup.workflows.hardening import HaltedError, Step, Target, completed
from trueup.workflows.user_edits import UserEdits

_CASES_AS_EVIDENCE, _LONGEST_PART = 6, 1500
_NEARLY_ALL = 0.9
_CASES_FOR_SPREAD = 10
_WORTH_THE_HOLDOUT = 0.1
"""The level at which the gain on the tuning cases must stand before a hold-out is spent on it."""


@dataclass
class RubricTarget(Target[Tally]):
    bench: Bench
    split: Split
    guarded: dict[int, Artifact]
    editor: Writer | UserEdits | None
    most_iterations: int
    most_spread: float
    parse: Callable[[str], Rubric]
    before_holdout: Callable[[Rubric], None]
    report: ImprovementReport
    original_on_holdout: Tally | None = field(default=None, init=False)
    _given_up: set[str] = field(default_factory=set, init=False)
    _quoted: frozenset[str] = field(default=frozenset(), init=False)
    _user_is_done: bool = field(default=False, init=False)

    def first(self) -> Tally:
        tally = self.bench.tally(self.bench.original, self.split.tuning)
        if silent := [said for said in tally.judgments if said.verdict is None]:
            cause = CAUSES[Counter(said.cause or "error" for said in silent).most_common(1)[0][0]]
            lack = f"{len(silent)} of {len(tally.case)} answers on the tuning cases hold no verdict; mostly, {cause}."
            if not is_enough(tally.truth, tally.case[tally.decided].tolist()):
                raise HaltedError(f"Nothing was tried: {lack}")
            self.report.notes.append(f"{lack} Kappa leaves them out.")
        return tally

    def stop(self, history: Sequence[Tally]) -> Stop | None:
        idle = history.count(history[-1]) - 1
        # With no editor there is nothing new to try once every stock change has failed.
        if self._user_is_done or not history[-1].costliest() or (idle and self.editor is None):
            return "converged"
        return "cap" if len(history) > self.most_iterations else "stalled" if idle >= STALLED_AFTER else None

    def diagnose(self, history: Sequence[Tally]) -> Diagnosis:
        tally = history[-1]
        places = tally.costliest()
        label, verdict = (tally.truth.classes[codes[places[0]]] for codes in (tally.label, tally.verdict))
        # After a change that failed, other cases of the same kind are shown.
        shown = np.roll(places, -_CASES_AS_EVIDENCE * (history.count(tally) - 1))[:_CASES_AS_EVIDENCE]
        evidence = []
        for place, case in zip(shown, tally.truth.corpus.cases(tally.case[shown].tolist()), strict=True):
            parts = {name: as_text(part) for name, part in visible(case, tally.rubric).items() if name != "messages"}
            parts |= {"known_issues": case.text("known_issues") or "", "label": label, "verdict": verdict}
            parts["judge's reason"] = tally.judgments[place].reason or ""
            evidence.append({name: _shortened(text) for name, text in parts.items() if text})
        labelled = int((tally.label == tally.label[places[0]]).sum())
        miss = f"the judge said {verdict} on {len(places)} of {labelled} cases labelled {label}"
        return Diagnosis(miss=miss, item=tally.blamed(places), evidence=evidence)

    def step(self, history: Sequence[Tally], diagnosis: Diagnosis | None) -> Step[Tally]:
        assert diagnosis is not None, "the loop stops when no error is left"
        holder, by_user = history[-1], isinstance(self.editor, UserEdits)
        moves = [*self._edited(holder, diagnosis, len(history)), *(() if by_user else self._stock(holder))]
        entries = self.bench.race(moves, holder, self.split.tuning, fitting=not by_user)
        whole = (entry for entry in entries if len(entry.tally.case) == len(holder.case))
        winner = next((entry for entry in whole if entry.gains and self._harmless(entry, holder)), None)
        self.report.tried += [
            Attempt(
                iteration=len(history),
                edit=entry.revision.edit,
                cases=len(set(entry.tally.case.tolist())),
                gain=entry.gain.value if entry.gain else None,
                kept=entry is winner,
            )
            for entry in entries
            if entry.revision.edit
        ]
        # The local judge answers each criterion apart, so trying one again is free. Any other is asked anew.
        if self.bench.style != "question":
            self._given_up |= {e.move.name for e in entries if not (e.move.free or (winner and e.gains))}
        if winner is None:
            return Step(holder)
        self._quoted |= winner.revision.quoted
        moved = winner.tally.against(holder, winner.revision.quoted)
        return Step(winner.tally, f"{winner.revision.edit} (mends {len(moved.fixed)}, breaks {len(moved.broken)})")

    def confirm(self, history: Sequence[Tally], stop: Stop) -> Tally | None:
        gained = gain(history[-1].against(history[0], self._quoted))
        if history[-1] is history[0] or not gained or gained.bounds(_WORTH_THE_HOLDOUT)[0] <= 0:
            return None
        self.before_holdout(history[-1].rubric)
        self.original_on_holdout = self.bench.tally(self.bench.original, self.split.holdout)
        return self.bench.tally(history[-1].rubric, self.split.holdout)

    def _edited(self, holder: Tally, diagnosis: Diagnosis, iteration: int) -> list[Move]:
        if isinstance(self.editor, UserEdits):
            text = self.editor.next_text()
            self._user_is_done = text is None
            if text is not None and (edited := self.parse(text)).answers == holder.rubric.answers:
                return [Move("yours", [Revision(edited, "your edit")])]
        elif self.editor:
            tried = [attempt.edit for attempt in self.report.tried]
            plan = propose(self.editor, holder.rubric, diagnosis, list(dict.fromkeys(tried)), str(iteration))
            (written,) = completed(self.bench.run, [plan])
            if written.value:
                return [Move("editor's", [written.value])]
            self.report.notes.append(f"Iteration {iteration}: {written.fault}.")
        return []

    def _stock(self, holder: Tally) -> list[Move]:
        rubric, style = holder.rubric, self.bench.style
        wrong = holder.case[holder.decided & (holder.verdict != holder.label)].tolist()
        moves = [
            Move("fit", [Revision(rubric, "")], free=True),
            *stock_moves(rubric, style, self._columns),
            *example_moves(rubric, style, list(holder.truth.corpus.cases(wrong))),
        ]
        return [move for move in moves if move.name not in self._given_up and (move.free or style != "replay")]

    def _harmless(self, entry: Entry, holder: Tally) -> bool:
        if not self.guarded:
            return True
        old, new = (self.bench.tally(rubric, list(self.guarded)) for rubric in (holder.rubric, entry.revision.rubric))
        if loss := harm(list(self.guarded.values()), old, new) or self._unsteadier(old.rubric, new.rubric):
            self.report.notes.append(f"Not kept, because {loss}: {entry.revision.edit}.")
        return not loss

    def _unsteadier(self, old: Rubric, new: Rubric) -> str | None:
        rows = self.split.tuning[:_CASES_FOR_SPREAD]
        after = self.bench.spread(new, rows) if new.scored else None
        if after is None or after.value <= self.most_spread:
            return None
        if (before := self.bench.spread(old, rows)) is None or after.bounds()[0] <= before.bounds()[1]:
            return None
        return f"it widens the spread from {before.value:.2f} to {after.value:.2f}"

    @cached_property
    def _columns(self) -> set[str]:
        cases = self.bench.truth.corpus.cases(self.split.tuning)
        counts = Counter(
            name for case in cases for name, part in visible(case, None).items() if part or name == "output"
        )
        return {name for name, count in counts.items() if count >= _NEARLY_ALL * len(self.split.tuning)}


def _shortened(text: str) -> str:
    more = len(text) - _LONGEST_PART
    return text if more <= 0 else f"{text[:_LONGEST_PART]} [{more:,} more characters]"
