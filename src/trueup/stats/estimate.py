"""A figure with its uncertainty."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

ALPHA = 0.05
"""The chance that one bound misses the truth. Two such bounds make the 90% interval that reports show."""

REPEATED_LOOKS_ALPHA = 0.01
"""For a decision that is looked at again as evidence comes in."""


@dataclass(frozen=True)
class Estimate:
    value: float
    n: int
    bounds_at: Callable[[float, float], tuple[float, float]]

    def bounds(self, alpha: float = ALPHA, growth: float = 1.0) -> tuple[float, float]:
        """Each misses with chance `alpha`. `growth` asks what they would be on that many times the rows."""
        return self.bounds_at(alpha, growth)


def combination(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """A weighted sum of independent estimates. Each term's own skewed bounds carry over (the MOVER method)."""
    value = sum(factor * term.value for factor, term in terms)

    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        reaches = [sorted(factor * (end - term.value) for end in term.bounds(alpha, growth)) for factor, term in terms]
        return value - math.hypot(*(r[0] for r in reaches)), value + math.hypot(*(r[1] for r in reaches))

    return Estimate(value, sum(term.n for _, term in terms), bounds)
