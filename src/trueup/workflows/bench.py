"""Tries versions of a rubric on cases, and drops the weak ones before they have cost much."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from trueup.checks.safeguards import flags
from trueup.checks.scores import Artifact
from trueup.checks.spread import FEWEST_TRIALS
from trueup.checks.tally import Tally, gain
from trueup.checks.truth import Truth
from trueup.domain.exchange import FIRST_DRAW, Call, Draw, Plan, Reply, Style
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS
from trueup.judging.judge import Task
from trueup.judging.revising.fits import Evidence, fits
from trueup.judging.revising.revision import Move, Revision
from trueup.stats.estimate import Estimate
from trueup.stats.spread import expected_range
from trueup.workflows.arms import Arm
from trueup.workflows.hardening import completed
from trueup.workflows.run import Run

_FIRST_BLOCK = 40
_SMALLEST_GAIN = 0.02
_PRICE_OF_A_FIT = 1.0
"""In cases: a fitted number must mend this many more than the plain revision does, since it has seen the answers."""
_ODDS = 0.25
"""The level at which a gain is believed or given up while tuning. Only the hold-out is strict."""


@dataclass(frozen=True)
class Entry:
    """The best revision of one move, on the cases that it has reached."""

    move: Move
    revision: Revision
    tally: Tally
    gain: Estimate | None
    merit: float

    @property
    def hopeful(self) -> bool:
        return self.gain is not None and self.gain.value > 0 and self.gain.bounds(_ODDS)[1] >= _SMALLEST_GAIN

    @property
    def gains(self) -> bool:
        return self.gain is not None and self.gain.value >= _SMALLEST_GAIN and self.gain.bounds(_ODDS)[0] > 0


@dataclass
class Bench:
    run: Run
    arm: Arm
    truth: Truth
    original: Rubric
    style: Style
    artifacts: Sequence[Artifact] = ()
    """One a case, where known issues stand in for labels."""
    _replies: dict[tuple[str, str, str], Reply] = field(default_factory=dict)

    def tally(self, rubric: Rubric, rows: Sequence[int]) -> Tally:
        tasks = list(self.tasks(rubric, rows))
        judgments = [self._from_memory(task) for task in tasks]
        unasked = [task for task, judgment in zip(tasks, judgments, strict=True) if judgment is None]
        asked = iter(completed(self.run, [self._remembered(task) for task in unasked]) if unasked else ())
        case = np.repeat(rows, len(tasks) // len(rows))
        tally = Tally(self.truth, rubric, case, [judgment or next(asked) for judgment in judgments])
        return replace(tally, flags=flags([self.artifacts[row] for row in rows], tally)) if self.artifacts else tally

    def spread(self, rubric: Rubric, rows: Sequence[int]) -> Estimate | None:
        """Of three trials of each case, before caps."""
        arm = replace(self.arm, rubric=rubric)
        draws = [Draw(trial) for trial in range(1, FEWEST_TRIALS + 1)]
        tasks = [task for case in arm.corpus.cases(rows) for draw in draws for task in arm.tasks(case, draw)]
        scores = [(said.detail or {}).get("before_caps") for said in completed(self.run, [*map(arm.judge.plan, tasks)])]
        by_case = (scores[start : start + len(draws)] for start in range(0, len(scores), len(draws)))
        return expected_range([[score for score in its if score is not None] for its in by_case])

    def tasks(self, rubric: Rubric, rows: Sequence[int]) -> Iterator[Task]:
        arm = replace(self.arm, rubric=rubric)
        return (task for case in arm.corpus.cases(rows) for task in arm.tasks(case, FIRST_DRAW))

    def race(self, moves: Sequence[Move], holder: Tally, rows: Sequence[int], fitting: bool) -> list[Entry]:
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

    def _entry(self, move: Move, holder: Tally, rows: Sequence[int], fitting: bool) -> Entry:
        def entry(revision: Revision, price: float) -> Entry:
            tally = self.tally(revision.rubric, rows)
            gained = gain(tally.against(holder, revision.quoted))
            return Entry(move, revision, tally, gained, gained.value - 2 * price / len(rows) if gained else -math.inf)

        entries = [entry(revision, 0) for revision in move.revisions]
        for plain in list(entries) if fitting and self.arm.scale.kind == "binary" else ():
            for number, fit in enumerate(fits(plain.revision.rubric, _evidence(plain.tally), self.original), 1):
                if fit.rubric.version != plain.revision.rubric.version:
                    edit = ", and ".join(filter(None, (plain.revision.edit, fit.edit)))
                    entries.append(entry(Revision(fit.rubric, edit, plain.revision.quoted), number * _PRICE_OF_A_FIT))
        return min(entries, key=_rank)

    def _from_memory(self, task: Task) -> Judgment | None:
        """Most revisions change only arithmetic, and then a trip to the ledger would be most of their cost."""
        plan = self.arm.judge.plan(task)
        try:
            calls = next(plan)
            while all(_key(call) in self._replies for call in calls):
                calls = plan.send([self._replies[_key(call)] for call in calls])
        except StopIteration as end:
            judgment: Judgment = end.value
            return judgment
        return None

    def _remembered(self, task: Task) -> Plan[Judgment]:
        plan = self.arm.judge.plan(task)
        try:
            calls = next(plan)
            while True:
                replies = yield calls
                self._replies.update(zip(map(_key, calls), replies, strict=True))
                calls = plan.send(replies)
        except StopIteration as end:
            judgment: Judgment = end.value
            return judgment


def _key(call: Call) -> tuple[str, str, str]:
    return call.backend + call.case, call.request.system, call.request.user


def _rank(entry: Entry) -> float:
    return -entry.merit


def _evidence(tally: Tally) -> Evidence:
    rows = tally.decided
    passes = tally.label[rows] == tally.truth.classes.index(PASS)
    return Evidence([j for j in tally.judgments if j.verdict], passes, tally.design.weight[rows])
