"""What two arms' trials say of each fixture, how deep to go, and whether the arms differ on the whole."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from trueup.features.compare.fixtures import Answers, Fixture
from trueup.features.compare.report import (
    Cell,
    FixtureResult,
    Outcome,
    Shift,
    Side,
)
from trueup.stats.trials import Counts, Trials

FEWEST_TRIALS = 3
DEEPEST = 15
_DEPTHS = (7, 11, DEEPEST)
_STABLE_SHARE = 0.8


def next_depth(old: Answers, new: Answers, first: int) -> int | None:
    """How many trials each arm should have next, if more. `first` is how many every fixture began with.

    It must look only at the two arms pooled: the test in `stats.trials` rests on that.
    """

    def seen(depth: int) -> set[str | None]:
        return {*old[:depth], *new[:depth]} - {None}

    depths = _depths(first)
    place = depths.index(len(old))
    if first == 1 or place + 1 == len(depths):
        return None
    unsettled = len(seen(first)) > 1 if place == 0 else seen(depths[place]) != seen(depths[place - 1])
    return depths[place + 1] if unsettled else None


def described(fixture: Fixture, old: Answers, new: Answers) -> FixtureResult:
    before, after = _cell(old), _cell(new)
    cells: dict[Side, Cell] = {"old": before, "new": after}
    return FixtureResult(
        outcome=_outcome(fixture, before, after),
        under_sampled=min(sum(cell.classes.values()) for cell in cells.values()) < FEWEST_TRIALS,
        old=before,
        new=after,
        role=fixture.role,
        expected=list(fixture.expected),
        missed_expected=[side for side, cell in cells.items() if _misses(cell, fixture.expected)],
        intent=fixture.intent,
        persona=fixture.persona,
        metric=fixture.metric,
    )


def in_rounds(result: FixtureResult, first: int) -> Trials:
    """The trials that both arms have, for the test."""
    depth = min(len(result.old.trials), len(result.new.trials))
    classes = sorted(result.old.classes | result.new.classes)

    def counts(answers: list[str | None]) -> Counts:
        return tuple(answers.count(name) for name in (*classes, None))

    edges = [0, *(edge for edge in _depths(first) if edge < depth), depth]
    return Trials(
        tuple((counts(result.old.trials[a:b]), counts(result.new.trials[a:b])) for a, b in pairwise(edges)),
        tuple(name in result.expected for name in classes) if result.expected else None,
    )


def rates(results: Iterable[FixtureResult]) -> dict[str, Shift]:
    both = [result for result in results if result.old.classes and result.new.classes]
    old, new = _mean_shares([result.old for result in both]), _mean_shares([result.new for result in both])
    return {name: Shift(old=old.get(name, 0), new=new.get(name, 0)) for name in old | new}


def gaps_in(fixtures: Iterable[Fixture]) -> list[str]:
    """What the set of fixtures cannot show."""
    roles = Counter(fixture.role for fixture in fixtures)
    gaps = []
    if not roles["negative_control"]:
        gaps.append("No fixture has the role negative_control, so nothing shows whether a settled case holds still.")
    if roles["boundary"] < 2:
        gaps.append("Fewer than two fixtures have the role boundary, and a change of wording shows most on those.")
    return gaps


def _depths(first: int) -> list[int]:
    return [first, *(depth for depth in _DEPTHS if depth > first)]


def _cell(answers: Answers) -> Cell:
    counts = Counter(answer for answer in answers if answer is not None)
    stable = bool(counts) and max(counts.values()) / counts.total() >= _STABLE_SHARE
    return Cell(trials=list(answers), classes=dict(counts.most_common()), distinct=len(counts), stable=stable)


def _outcome(fixture: Fixture, old: Cell, new: Cell) -> Outcome:
    if fixture.role == "negative_control" and len(old.classes | new.classes) > 1:
        return "control_moved"
    if not (old.classes and new.classes):
        return "no_verdict"
    if old.stable != new.stable:
        return "variance_reduced" if new.stable else "variance_increased"
    if not old.stable:
        return "unstable"
    if next(iter(old.classes)) != next(iter(new.classes)):
        return "stable_disagreement"
    if old.distinct != new.distinct:
        return "variance_reduced" if new.distinct < old.distinct else "variance_increased"
    return "identical"


def _misses(cell: Cell, expected: Sequence[str]) -> bool:
    hits = sum(cell.classes.get(name, 0) for name in expected)
    return bool(expected and cell.classes) and 2 * hits <= sum(cell.classes.values())


def _mean_shares(cells: Sequence[Cell]) -> dict[str, float]:
    sums: dict[str, float] = {}
    for cell in cells:
        for name, count in cell.classes.items():
            sums[name] = sums.get(name, 0) + count / sum(cell.classes.values())
    return {name: total / len(cells) for name, total in sums.items()}
