"""What `improve` tries to get from a rubric, and how it tells that a change brought it closer."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from trueup.checks.rubric.spread import FEWEST_TRIALS, narrowing, pooled, score_range, unsteadiest_criterion
from trueup.domain.case import Case, as_text
from trueup.domain.rubric import Rubric
from trueup.features.improve.evaluator import ODDS, SMALLEST_GAIN, Evaluator
from trueup.features.improve.known_issues import Shortfall, counted, shortfalls
from trueup.features.improve.measurement import WHOLE_RUBRIC, Tally, gain
from trueup.features.improve.moves.fits import as_costly_as_asked
from trueup.features.improve.moves.revision import Move, Revision
from trueup.features.improve.moves.stock import example_moves, level_moves, stock_moves
from trueup.features.improve.split import is_enough
from trueup.judging.entries import judged_parts, split
from trueup.judging.view import visible
from trueup.stats.estimate import Estimate
from trueup.tuning.report import Diagnosis

_CASES_AS_EVIDENCE, _LONGEST_PART = 6, 1500
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Candidate:
    """The best revision of one move."""

    move: Move
    revision: Revision
    cases: int
    benefit: str | None = None
    """What it achieves, if that is enough to keep it."""
    promising: bool = False
    gain: float | None = None


@dataclass
class Aim(ABC):
    bench: Evaluator
    rows: Sequence[int]

    @abstractmethod
    def diagnose(self, holder: Tally, failures: int) -> Diagnosis | None:
        """None once the aim is met. After changes that were `failures`, other evidence is shown."""

    @abstractmethod
    def stock(self, holder: Tally) -> list[Move]:
        """The changes that need no editor."""

    @abstractmethod
    def contest(self, moves: Sequence[Move], holder: Tally, fitting: bool) -> list[Candidate]:
        """The best first. With `fitting`, a revision's numbers may be fitted to its judgments."""


class Correctness(Aim):
    """An aim that no steadier rubric may give up."""

    @abstractmethod
    def can_start(self, first: Tally) -> bool: ...

    @abstractmethod
    def holds(self, new: Tally, old: Tally) -> bool: ...

    def stock(self, holder: Tally) -> list[Move]:
        rubric, cases = holder.rubric, self.bench.arm.corpus.cases(self.rows)
        views = [part for case in cases for part in judged_parts(visible(case, rubric), rubric)]
        counts = Counter(name for view in views for name, part in view.items() if part or name == "output")
        columns = {name for name, count in counts.items() if count >= _NEARLY_ALL * len(views)}
        return [Move("fit", [Revision(rubric, "")], free=True), *stock_moves(rubric, self.bench.style, columns)]


class Agreement(Correctness):
    """A higher kappa against the labels."""

    def can_start(self, first: Tally) -> bool:
        return is_enough(first.truth, first.case[first.decided].tolist())

    def holds(self, new: Tally, old: Tally) -> bool:
        return (gained := gain(new.against(old))) is not None and gained.value > -SMALLEST_GAIN

    def diagnose(self, holder: Tally, failures: int) -> Diagnosis | None:
        if not (places := holder.costliest()):
            return None
        label, verdict = (holder.truth.classes[codes[places[0]]] for codes in (holder.label, holder.verdict))
        shown = np.roll(places, -_CASES_AS_EVIDENCE * failures)[:_CASES_AS_EVIDENCE]
        evidence = []
        for place, case in zip(shown, holder.truth.corpus.cases(holder.case[shown].tolist()), strict=True):
            told = {"known_issues": case.text("known_issues"), "label": label, "verdict": verdict}
            evidence.append(_evidence(case, holder.rubric, told | {"judge's reason": holder.judgments[place].reason}))
        labelled = int((holder.label == holder.label[places[0]]).sum())
        miss = f"the judge said {verdict} on {len(places)} of {labelled} cases labelled {label}"
        return Diagnosis(miss=miss, item=holder.blamed(places), evidence=evidence)

    def stock(self, holder: Tally) -> list[Move]:
        wrong = holder.case[holder.decided & (holder.verdict != holder.label)].tolist()
        examples = example_moves(holder.rubric, self.bench.style, list(holder.truth.corpus.cases(wrong)))
        return [*super().stock(holder), *examples]

    def contest(self, moves: Sequence[Move], holder: Tally, fitting: bool) -> list[Candidate]:
        candidates = []
        for entry in self.bench.race(moves, holder, self.rows, fitting):
            moved, wins = entry.tally.against(holder), entry.gains and len(entry.tally.case) == len(holder.case)
            benefit = f"mends {len(moved.fixed)}, breaks {len(moved.broken)}" if wins else None
            cases, gained = len(set(entry.tally.case.tolist())), entry.gain.value if entry.gain else None
            candidates.append(Candidate(entry.move, entry.revision, cases, benefit, entry.gains, gained))
        return candidates


class Catalogue(Correctness):
    """Fewer shortfalls on a few artifacts, where kappa would say nothing."""

    def can_start(self, first: Tally) -> bool:
        return all(judgment.verdict for judgment in first.judgments)

    def holds(self, new: Tally, old: Tally) -> bool:
        return counted(self.shortfalls(new.rubric)) <= counted(self.shortfalls(old.rubric))

    def shortfalls(self, rubric: Rubric, trials: int = 1) -> list[Shortfall]:
        graded = (self.bench.graded(rubric, self.rows, trial) for trial in range(1, trials + 1))
        return [shortfall for artifacts in graded for shortfall in shortfalls(artifacts)]

    def diagnose(self, holder: Tally, failures: int) -> Diagnosis | None:
        if not (left := [its for its in self.shortfalls(holder.rubric) if not its.undecided]):
            return None
        worst = left[failures % len(left)]
        told = {"known_issues": worst.issue.title if worst.issue else None, "judge's reason": worst.reason}
        entries = worst.issue.entries if worst.issue else ()
        return Diagnosis(
            miss=worst.miss, item=worst.item, evidence=[_evidence(worst.case, holder.rubric, told, entries)]
        )

    def contest(self, moves: Sequence[Move], holder: Tally, fitting: bool) -> list[Candidate]:
        ranked = []
        for move in moves:
            revisions = [its for plain in move.revisions for its in self._variants(plain, fitting)]
            mended = [self._mended(revision.rubric, holder.rubric) for revision in revisions]
            best = max(mended)
            benefit = f"mends {best}" if best else None
            ranked.append((best, Candidate(move, revisions[mended.index(best)], len(self.rows), benefit, best > 0)))
        return [candidate for _, candidate in sorted(ranked, key=lambda pair: -pair[0])]

    def _variants(self, plain: Revision, fitting: bool) -> Iterator[Revision]:
        yield plain
        for missed in self.shortfalls(plain.rubric) if fitting else ():
            if missed.issue:
                yield from map(plain.then, as_costly_as_asked(plain.rubric, missed.issue, missed.findings))

    def _mended(self, new: Rubric, old: Rubric) -> int:
        """In the first trial. That may be luck, so three must show fewer too, and of no kind more."""
        for trials in (1, FEWEST_TRIALS):
            if not counted(self.shortfalls(new, trials)) < counted(self.shortfalls(old, trials)):
                return 0
        return len(self.shortfalls(old)) - len(self.shortfalls(new))


@dataclass
class Steadiness(Aim):
    """The same score for the same work."""

    most: float
    correctness: Correctness

    def spread(self, rubric: Rubric) -> Estimate | None:
        return pooled(self.bench.repeated(rubric, self.rows)) if rubric.scored else None

    def narrowing(self, new: Rubric, old: Rubric, rows: Sequence[int]) -> Estimate | None:
        before, after = (self.bench.repeated(rubric, rows) for rubric in (old, new))
        return narrowing(before, after, self.bench.truth.design[np.array(rows)])

    def harm(self, new: Rubric, old: Rubric) -> str | None:
        if (after := self.spread(new)) is None or after.value <= self.most:
            return None
        if (before := self.spread(old)) is None or after.bounds()[0] <= before.bounds()[1]:
            return None
        return f"it widens the spread from {before.value:.2f} to {after.value:.2f}"

    def diagnose(self, holder: Tally, failures: int) -> Diagnosis | None:
        if (spread := self.spread(holder.rubric)) is None or spread.value <= self.most:
            return None
        moving = [its for its in self.bench.repeated(holder.rubric, self.rows) if len(set(its.uncapped)) > 1]
        evidence = []
        for artifact in sorted(moving, key=lambda its: -score_range(its.uncapped))[:_CASES_AS_EVIDENCE]:
            lowest, *_, highest = sorted(artifact.scored, key=lambda trial: trial.before_caps)
            told = {"lowest trial": lowest.reason, "highest trial": highest.reason}
            evidence.append(_evidence(artifact.case, holder.rubric, told))
        miss = (
            f"three trials of the same work lie {spread.value:.2f} apart, where {self.most:g} is the most: "
            "the rubric leaves open what each fault costs"
        )
        return Diagnosis(miss=miss, item=unsteadiest_criterion(moving) or WHOLE_RUBRIC, evidence=evidence)

    def stock(self, holder: Tally) -> list[Move]:
        return list(level_moves(holder.rubric))

    def contest(self, moves: Sequence[Move], holder: Tally, fitting: bool) -> list[Candidate]:
        return [self._candidate(move, holder) for move in moves]

    def _candidate(self, move: Move, holder: Tally) -> Candidate:
        (revision,), rows = move.revisions, self.correctness.rows
        before, after = self.spread(holder.rubric), self.spread(revision.rubric)
        if not (before and after and after.bounds(ODDS)[1] < before.bounds(ODDS)[0]):
            return Candidate(move, revision, len(self.rows))
        # Giving all work one score would be steady too.
        if not self.correctness.holds(self.bench.tally(revision.rubric, rows), holder):
            return Candidate(move, revision, len(rows))
        benefit = f"narrows the spread from {before.value:.2f} to {after.value:.2f}"
        return Candidate(move, revision, len(rows), benefit, promising=True)


def _evidence(case: Case, rubric: Rubric, told: dict[str, str | None], entries: Sequence[int] = ()) -> dict[str, str]:
    """Of a long transcript, the `entries` at fault are worth more than its beginning."""
    parts = {name: as_text(part) for name, part in visible(case, rubric).items() if name != "messages"}
    numbered = dict(enumerate(split(parts.get("output", ""))[1], 1)) if entries else {}
    if named := [f"Entry {number}: {as_text(numbered[number])}" for number in entries if number in numbered]:
        parts["output"] = "\n".join(named)
    return {name: _shortened(text) for name, text in (parts | told).items() if text}


def _shortened(text: str) -> str:
    more = len(text) - _LONGEST_PART
    return text if more <= 0 else f"{text[:_LONGEST_PART]} [{more:,} more characters]"
