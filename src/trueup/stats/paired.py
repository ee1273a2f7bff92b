"""The change in a figure between two sets of answers to the same cases.

Rows are counted in cells by label, old answer and new answer, so that what the two sets share cancels out. The
cells are drawn from a Dirichlet distribution with one extra row that changed the other way. For a plain share,
a bound then clears zero just when McNemar's exact test says so.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import special

from trueup.stats.design import Codes, Design, Floats, Mask
from trueup.stats.estimate import Estimate
from trueup.stats.kappa import MOST_NUMBERS_DRAWN, confusion, draws_for, kappa_of, pulls_on_kappa


def rate_change(old: Mask, new: Mask, design: Design | None = None) -> Estimate | None:
    """The share of `new` that is true, less the share of `old`. None for an empty sample."""
    if not len(old):
        return None
    design = design or Design.simple(len(old))
    steps = new.astype(np.float64) - old
    value = float(np.average(steps, weights=design.weight))
    clustering = design.clustering(steps - value)
    totals, squares = _sums((steps + 1).astype(np.intp), design.weight, 3)

    @cache
    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        random = np.random.default_rng(0)
        down, same, up = _drawn(random, totals, squares, clustering.inflation(alpha) / growth, draws_for(alpha)).T
        extra = random.standard_exponential(len(up)) * design.typical_weight
        total = down + same + up + extra
        return _around(value, (up - down - extra) / total, (up - down + extra) / total, alpha)

    return Estimate(value, len(old), bounds)


def kappa_change(
    labels: Codes, old: Codes, new: Codes, distance: Floats, design: Design | None = None
) -> Estimate | None:
    """The kappa of `new` less that of `old`. None when the labels hold fewer than two classes."""
    if len(np.unique(labels)) < 2:
        return None
    design = design or Design.simple(len(labels))
    classes, weight = len(distance), design.weight
    before, after = (confusion(labels, verdicts, classes, weight) for verdicts in (old, new))
    (old_pulls, old_error), (new_pulls, new_error) = pulls_on_kappa(before, distance), pulls_on_kappa(after, distance)
    old_kappa, new_kappa = float(kappa_of(before, distance)), float(kappa_of(after, distance))
    value = new_kappa - old_kappa
    pulls, one_error = new_pulls[labels, new] - old_pulls[labels, old], max(old_error, new_error)
    clustering = design.clustering(pulls, one_error)

    shape = (classes,) * 3
    cells, cell_of = np.unique(np.ravel_multi_index((labels, old, new), shape), return_inverse=True)
    label, was, now = np.unravel_index(cells, shape)
    totals, squares = _sums(cell_of, weight, len(cells))
    label_totals = np.bincount(label, totals, classes)
    typical = np.divide(np.bincount(label, squares, classes), label_totals, np.zeros(classes), where=label_totals > 0)
    odds = (distance * typical[:, None] ** 2).ravel()

    @cache
    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        # Kappa ends at 1, so a change beyond 1 would take a side that is worse than chance.
        low, high = unclipped(alpha, growth)
        return max(low, min(0, new_kappa) - 1), min(high, 1 - min(0, old_kappa))

    def unclipped(alpha: float, growth: float) -> tuple[float, float]:
        inflation, draws = clustering.inflation(alpha) / growth, draws_for(alpha)
        if draws * max(len(cells), classes) > MOST_NUMBERS_DRAWN:
            # So many cells take many rows, and then the normal approximation holds.
            extra = design.typical_weight * one_error * inflation
            spread = math.sqrt(inflation * np.square(weight * pulls).sum() + extra**2)
            reach = float((extra - special.ndtri(alpha) * spread) / weight.sum())
            return value - reach, value + reach
        random = np.random.default_rng(0)  # The same evidence always gives the same bounds.
        drawn = _drawn(random, totals, squares, inflation, draws)
        right, wrong = np.divmod(random.choice(odds.size, draws, p=odds / odds.sum()), classes)
        added = random.standard_exponential(draws) * typical[right]
        of_old, of_new = (_kappas(drawn, label, verdict, added, right, distance) for verdict in (was, now))
        return _around(value, of_new(wrong) - of_old(right), of_new(right) - of_old(wrong), alpha)

    return Estimate(value, len(labels), bounds)


def _kappas(
    drawn: Floats, label: Codes, verdict: Codes, added: Floats, added_label: Codes, distance: Floats
) -> Callable[[Codes], Floats]:
    """From the verdict on each draw's added row to each draw's kappa."""
    one_hot = np.eye(len(distance))
    apart, by_verdict = drawn @ distance[label, verdict], drawn @ one_hot[verdict]
    by_label = drawn @ one_hot[label] + one_hot[added_label] * added[:, None]

    def kappas(added_verdict: Codes) -> Floats:
        by_chance = ((by_label @ distance) * (by_verdict + one_hot[added_verdict] * added[:, None])).sum(1)
        observed = (apart + added * distance[added_label, added_verdict]) * by_label.sum(1)
        return np.asarray(1 - np.divide(observed, by_chance, np.ones(len(added)), where=by_chance > 0))

    return kappas


def _sums(cell_of: Codes, weight: Floats, cells: int) -> tuple[Floats, Floats]:
    """Of the weights in each cell, and of their squares."""
    totals, squares = (np.bincount(cell_of, w, cells).astype(np.float64) for w in (weight, np.square(weight)))
    return totals, squares


def _drawn(random: np.random.Generator, totals: Floats, squares: Floats, inflation: float, draws: int) -> Floats:
    """Each cell's weight in each draw. A cell counts as fewer rows when its weights are uneven or clustered."""
    row_weight = np.divide(squares, totals, np.ones(len(totals)), where=totals > 0)
    return random.standard_gamma(totals / row_weight / inflation, (draws, len(totals))) * row_weight


def _around(value: float, lower: Floats, upper: Floats, alpha: float) -> tuple[float, float]:
    return min(value, float(np.quantile(lower, alpha))), max(value, float(np.quantile(upper, 1 - alpha)))
