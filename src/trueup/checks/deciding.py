"""How an estimate and a bar become a state."""

import math
from collections.abc import Callable

import numpy as np

from trueup.domain.report import Check, State
from trueup.domain.settings import Bar
from trueup.stats.design import Codes, Design, Floats
from trueup.stats.estimate import Estimate, combination
from trueup.stats.proportion import proportion

# An estimate that equals its bar must not miss it by a rounding error.
TOLERANCE = 1e-9
_MOST_GROWTH = 100

_Needs = Callable[[int], str]


def measured(state: State, estimate: Estimate, bar: Bar, next_step: str | None = None) -> Check:
    low, high = estimate.bounds()
    return Check(
        state=state,
        value=estimate.value,
        low=low,
        high=high,
        n=estimate.n,
        bar=bar.target,
        floor=bar.floor,
        next=next_step,
    )


def unmeasured(bar: Bar, next_step: str | None) -> Check:
    return Check(state="unmeasured", bar=bar.target, floor=bar.floor, next=next_step)


def more_labels(cases: str, unasked: int) -> _Needs:
    """Labels are dear, so those that the judge has not been asked about come first."""

    def step(more: int) -> str:
        if more <= unasked:
            return f"judge about {more} more of the {cases} that are labelled already"
        rest = f", and judge the {unasked:,} labelled already" if unasked else ""
        return f"label about {more - unasked} more {cases}{rest}"

    return step


def at_least(estimate: Estimate, bar: Bar, alpha: float, *, needs: _Needs, mend: str, rows: int | None = None) -> Check:
    """`needs` is told how many more rows would settle it; there are `rows` now."""
    return _decide(estimate, bar, alpha, 1, needs, mend, rows or estimate.n)


def at_most(estimate: Estimate, bar: Bar, alpha: float, *, needs: _Needs, mend: str, rows: int | None = None) -> Check:
    return _decide(estimate, bar, alpha, -1, needs, mend, rows or estimate.n)


def _decide(estimate: Estimate, bar: Bar, alpha: float, sign: int, needs: _Needs, mend: str, rows: int) -> Check:
    def clears(growth: float) -> bool:
        return bar.floor is None or sign * (estimate.bounds(alpha, growth)[sign < 0] - bar.floor) >= 0

    if sign * (estimate.value - bar.target) < -TOLERANCE:
        return measured("fail", estimate, bar, mend)
    if clears(1):
        return measured("pass", estimate, bar)
    if not clears(_MOST_GROWTH):
        return measured("unmeasured", estimate, bar, "the estimate lies on the floor: " + mend)
    too_few, enough = 1.0, float(_MOST_GROWTH)
    for _ in range(8):
        middle = math.sqrt(too_few * enough)
        too_few, enough = (too_few, middle) if clears(middle) else (middle, enough)
    return measured("unmeasured", estimate, bar, needs(math.ceil(rows * (enough - 1))))


def gaps_by_label(values: Floats, side: Codes, label: Codes, design: Design) -> list[Estimate]:
    """The mean of `values` on side 1 less that on side 0, for each label that has both."""
    return [combination([(1, one), (-1, zero)]) for one, zero in _sides(values, side, label, design)]


def pooled_gap(values: Floats, side: Codes, label: Codes, design: Design) -> Estimate | None:
    pairs = _sides(values, side, label, design)
    precision = np.array([one.n * zero.n / (one.n + zero.n) for one, zero in pairs])
    terms = [
        term
        for share, (one, zero) in zip(precision / (precision.sum() or 1), pairs, strict=True)
        for term in ((float(share), one), (-float(share), zero))
    ]
    return combination(terms) if terms else None


def _sides(values: Floats, side: Codes, label: Codes, design: Design) -> list[tuple[Estimate, Estimate]]:
    pairs = []
    for code in np.flatnonzero(np.bincount(label)):
        one, zero = (proportion(values[rows], design[rows]) for rows in ((label == code) & (side == s) for s in (1, 0)))
        if one and zero:
            pairs.append((one, zero))
    return pairs
