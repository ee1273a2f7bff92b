"""Differences between two kinds of case, taken within each label so that real quality drops out."""

import numpy as np

from trueup.stats.design import Codes, Design, Floats
from trueup.stats.estimate import Estimate, combination
from trueup.stats.proportion import proportion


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
