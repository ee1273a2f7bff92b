"""How far apart repeated scores of the same thing lie."""

import math
from collections.abc import Sequence
from statistics import variance

from scipy import special

from trueup.stats.estimate import Estimate

RANGE_OF_THREE = 1.69
"""The expected range of three normal draws, in standard deviations."""


def expected_range(repeats: Sequence[Sequence[float]]) -> Estimate | None:
    """Of three trials, from the pooled standard deviation, with chi-square bounds. `n` is its degrees of freedom."""
    repeated = [scores for scores in repeats if len(scores) > 1]
    if not (freedom := sum(len(scores) - 1 for scores in repeated)):
        return None
    value = RANGE_OF_THREE * math.sqrt(sum(variance(scores) * (len(scores) - 1) for scores in repeated) / freedom)

    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        low, high = (freedom * growth / special.chdtri(freedom * growth, tail) for tail in (alpha, 1 - alpha))
        return value * math.sqrt(low), value * math.sqrt(high)

    return Estimate(value, freedom, bounds)
