"""Cuts and weights that turn scores into pass or fail. Both are shrunk, because they are fitted on few rows."""

import numpy as np
from scipy import special

from trueup.stats.design import Floats, Mask

_CUTS = 41
_SOFTNESS = 0.03
_PULL_IN_ROWS = 4.0
_RIDGE = 1.0
_SWEEPS = 50


def best_cut(scores: Floats, passes: Mask, weight: Floats, eligible: Mask, start: float) -> float:
    """The cut from 0 to 1 with the highest kappa, where a row passes if it is `eligible` and reaches the cut.

    Rows near a cut count partly on both sides, which favours wide gaps, and moving from `start` has a price that
    falls as rows are added.
    """
    cuts = np.linspace(0, 1, _CUTS)[1:-1]
    passed = special.expit((scores - cuts[:, None]) / _SOFTNESS) * eligible
    share = weight / weight.sum()
    said, true = passed @ share, float(passes @ share)
    apart = np.abs(passed - passes) @ share
    kappas = 1 - apart / np.maximum(said * (1 - true) + (1 - said) * true, 1e-12)
    return float(cuts[np.argmax(kappas - _PULL_IN_ROWS / len(scores) * np.square(cuts - start))])


def best_shares(scores: Floats, passes: Mask, weight: Floats) -> Floats | None:
    """A share for each column, from a ridge logistic regression with no negative weight. None if none helps."""
    weight = weight / weight.mean()
    columns = np.column_stack([scores - scores.mean(0), np.ones(len(scores))])
    # The logistic loss never curves more than this, so a step of this size always descends.
    curvature = weight @ np.square(columns) / 4 + _RIDGE
    slopes = np.zeros(columns.shape[1])
    for _ in range(_SWEEPS):
        for place, column in enumerate(columns.T):
            pull = (weight * (passes - special.expit(columns @ slopes))) @ column - _RIDGE * slopes[place]
            slopes[place] += pull / curvature[place]
            slopes[:-1] = np.maximum(slopes[:-1], 0)
    return slopes[:-1] / total if (total := slopes[:-1].sum()) > 0 else None
