"""Tries versions of a rubric on cases, and drops the weak ones before they have cost much."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from trueup.checks.rubric.matching import match
from trueup.checks.rubric.scored_cases import GradedCase, judged
from trueup.checks.rubric.spread import FEWEST_TRIALS
from trueup.checks.truth import Truth
from trueup.domain import judgment_table
from trueup.domain.exchange import FIRST_DRAW, Call, Draw, Plan, Reply, Style
from trueup.domain.judgment import Judgment
from trueup.domain.result import IssueMatch
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS
from trueup.features.improve.known_issues import flag
from trueup.features.improve.measurement import Tally, gain
from trueup.features.improve.moves.fits import FittingData, fits
from trueup.features.improve.moves.revision import Move, Revision
from trueup.judging.judge import Task
from trueup.project.run import Run
from trueup.project.setups import Setup
from trueup.stats.estimate import Estimate
from trueup.tuning.loop import HaltedError, completed

_FIRST_BLOCK = 40
SMALLEST_GAIN = 0.02
_PRICE_OF_A_FIT = 1.0
"""In cases: a fitted number must mend this many more than the plain revision does, since it has seen the answers."""
ODDS = 0.25
"""The level at which a gain is believed or given up while tuning. Only the hold-out is strict."""


@dataclass(frozen=True)
class Candidate:
    """The best revision of one move, on the cases that it has reached."""

    move: Move
    revision: Revision
    tally: Tally
    gain: Estimate | None
    merit: float

    @property
    def hopeful(self) -> bool:
        return self.gain is not None and self.gain.value > 0 and self.gain.bounds(ODDS)[1] >= SMALLEST_GAIN

    @property
    def gains(self) -> bool:
        return self.gain is not None and self.gain.value >= SMALLEST_GAIN and self.gain.bounds(ODDS)[0] > 0


@dataclass
class Evaluator:
    run: Run
    arm: Setup
    truth: Truth
    original: Rubric
    known: Sequence[GradedCase]
    """One a case, where any has known issues or is a control."""
    by_issues: bool
    """Whether those stand in for labels."""
    decide: Callable[[Sequence[IssueMatch]], None]
    """Settles the matches of issues that are only described in prose."""
    _replies: dict[tuple[object, ...], Reply] = field(default_factory=dict)
    _decided: dict[str, IssueMatch] = field(default_factory=dict)

    @property
    def style(self) -> Style:
        return self.arm.judge.style

    def tally(self, rubric: Rubric, rows: Sequence[int]) -> Tally:
        judgments = self._judgments(rubric, rows)
        flags = list(map(flag, self._matched(self._judged(rubric, rows, [judgments])))) if self.by_issues else None
        return Tally(self.truth, rubric, np.repeat(rows, len(judgments) // len(rows)), judgments, flags)

    def graded(self, rubric: Rubric, rows: Sequence[int], trial: int = 1) -> list[GradedCase]:
        """With that one trial, and the matches of their issues."""
        return self._matched(self._judged(rubric, rows, [self._judgments(rubric, rows, Draw(trial))]))

    def repeated(self, rubric: Rubric, rows: Sequence[int]) -> list[GradedCase]:
        trials = [self._judgments(rubric, rows, Draw(trial)) for trial in range(1, FEWEST_TRIALS + 1)]
        return self._judged(rubric, rows, trials)

    def _judgments(self, rubric: Rubric, rows: Sequence[int], draw: Draw = FIRST_DRAW) -> list[Judgment]:
        arm = replace(self.arm, rubric=rubric)
        tasks = [task for case in arm.corpus.cases(rows) for task in arm.tasks(case, draw)]
        judgments = [self._from_memory(task) for task in tasks]
        unasked = [task for task, judgment in zip(tasks, judgments, strict=True) if judgment is None]
        asked = iter(completed(self.run, [self._remembered(task) for task in unasked]) if unasked else ())
        return [judgment or next(asked) for judgment in judgments]

    def _judged(self, rubric: Rubric, rows: Sequence[int], trials: Sequence[Sequence[Judgment]]) -> list[GradedCase]:
        known = [self.known[row] for row in rows]
        table = judgment_table.from_rows(
            judgment_table.row(said, id=its.case.id, trial=trial)
            for trial, judgments in enumerate(trials, 1)
            for its, said in zip(known, judgments, strict=True)
        )
        return judged(known, table, rubric, self.arm.scale)

    def _matched(self, artifacts: list[GradedCase]) -> list[GradedCase]:
        matches = [[match(issue, artifact) for issue in artifact.issues] for artifact in artifacts]
        if new := {its.key: its for row in matches for its in row if its.key and its.key not in self._decided}:
            self.decide(list(new.values()))
            if self.run.stopped:
                raise HaltedError
            self._decided |= new
        for artifact, row in zip(artifacts, matches, strict=True):
            artifact.matches = [self._decided[its.key] if its.key else its for its in row]
        return artifacts

    def race(self, moves: Sequence[Move], holder: Tally, rows: Sequence[int], fitting: bool) -> list[Candidate]:
        """Every move's last entry, the best first. At each doubling of the cases, half the paid moves are dropped."""
        entries = [self._entry(move, holder, rows, fitting) for move in moves if move.free]
        running, reach = [move for move in moves if not move.free], _FIRST_BLOCK
        while running:
            reach = reach if 1.5 * reach <= len(rows) else len(rows)
            ranked = sorted((self._entry(move, holder, rows[:reach], fitting) for move in running), key=_rank)
            # Cases of one label tell no move from another.
            blind = len(set(self.truth.label[list(rows[:reach])].tolist())) < 2
            going = ranked if blind else [entry for entry in ranked if entry.hopeful][: math.ceil(len(ranked) / 2)]
            running = [entry.move for entry in going] if reach < len(rows) else []
            entries += [entry for entry in ranked if entry.move not in running]
            reach *= 2
        return sorted(entries, key=lambda entry: (len(entry.tally.case) < len(holder.case), _rank(entry)))

    def _entry(self, move: Move, holder: Tally, rows: Sequence[int], fitting: bool) -> Candidate:
        def entry(revision: Revision, price: float) -> Candidate:
            tally = self.tally(revision.rubric, rows)
            gained = gain(tally.against(holder))
            return Candidate(
                move, revision, tally, gained, gained.value - 2 * price / len(rows) if gained else -math.inf
            )

        entries = [entry(revision, 0) for revision in move.revisions]
        for plain in list(entries) if fitting and self.arm.scale.kind == "binary" else ():
            for number, fit in enumerate(fits(plain.revision.rubric, _evidence(plain.tally), self.original), 1):
                if fit.rubric.version != plain.revision.rubric.version:
                    entries.append(entry(plain.revision.then(fit), number * _PRICE_OF_A_FIT))
        return min(entries, key=_rank)

    def _from_memory(self, task: Task) -> Judgment | None:
        """Most revisions change only arithmetic, and then a trip to the ledger would be most of their cost."""
        try:
            next(self._remembered(task))
        except StopIteration as end:
            judgment: Judgment = end.value
            return judgment
        return None

    def _remembered(self, task: Task) -> Plan[Judgment]:
        plan = self.arm.judge.plan(task)
        try:
            calls = next(plan)
            while True:
                keys = list(map(_key, calls))
                if not all(key in self._replies for key in keys):
                    self._replies.update(zip(keys, (yield calls), strict=True))
                calls = plan.send([self._replies[key] for key in keys])
        except StopIteration as end:
            judgment: Judgment = end.value
            return judgment


def _key(call: Call) -> tuple[object, ...]:
    return call.backend, call.case, call.draw, call.request.system, call.request.earlier, call.request.user


def _rank(entry: Candidate) -> float:
    return -entry.merit


def _evidence(tally: Tally) -> FittingData:
    rows = tally.decided
    passes = tally.label[rows] == tally.truth.classes.index(PASS)
    return FittingData([j for j in tally.judgments if j.verdict], passes, tally.design.weight[rows])
