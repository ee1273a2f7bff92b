"""Shares, and means of values between 0 and 1."""

from functools import cache

import numpy as np
from scipy import special

from trueup.stats.design import Design, Floats, Mask, inner
from trueup.stats.estimate import Estimate


def proportion(values: Mask | Floats, design: Design | None = None, error_size: float = 1.0) -> Estimate | None:
    """None for an empty sample. `error_size` is how far one error moves a value.

    Each bound is a quantile of a beta distribution fitted to the sample plus one row at the far end.
    For plain yes/no rows that is exactly the Clopper-Pearson bound.
    """
    if not len(values):
        return None
    design = design or Design.simple(len(values))
    weight, total, total_squares = design.weight, design.total, design.total_squares
    mean = min(1.0, float((weight * values).sum()) / total)
    residuals = np.subtract(values, mean, dtype=np.float64)
    pulls = weight * residuals
    spread, tilt = inner(pulls, pulls), inner(pulls, weight)
    clustering, typical = design.clustering(residuals, error_size), design.typical_weight

    def bound(far_end: float, alpha: float, growth: float) -> float:
        if mean == far_end:
            return far_end
        inflation = clustering.inflation(alpha) / growth
        extra = typical * inflation
        centre = (mean * total + extra * far_end) / (total + extra)
        shift = mean - centre
        scatter = inflation * (spread + 2 * shift * tilt + shift**2 * total_squares)
        size = centre * (1 - centre) * (total + extra) ** 2 / (scatter + (extra * (far_end - centre)) ** 2)
        return float(special.betaincinv(centre * size, (1 - centre) * size, abs(far_end - alpha)))

    @cache
    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        return min(mean, bound(0.0, alpha, growth)), max(mean, bound(1.0, alpha, growth))

    return Estimate(mean, len(values), bounds)
