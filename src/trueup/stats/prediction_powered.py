"""A population's mean label, from predictions on all of it and labels on a few."""

import math
from dataclasses import dataclass

import numpy as np

from trueup.stats.design import Design, Floats, Mask
from trueup.stats.estimate import Estimate, combination
from trueup.stats.proportion import proportion


@dataclass(frozen=True)
class Sample:
    """Values from 0 to 1. It is never empty."""

    values: Floats
    design: Design

    def __getitem__(self, rows: Mask) -> "Sample":
        return Sample(self.values[rows], self.design[rows])

    @property
    def mean(self) -> Estimate:
        estimate = proportion(self.values, self.design)
        assert estimate
        return estimate

    @property
    def pulls(self) -> Floats:
        """Each row's pull on the mean."""
        share = self.design.weight / self.design.weight.sum()
        pulls: Floats = share * (self.values - share @ self.values)
        return pulls


def reliance(labels: Floats, labelled: Sample, population: Sample, nested: bool = False) -> float:
    """How far to lean on the predictions, from 0 to 1, for the least variance (the power tuning of PPI++).

    `nested`: the population's rows include the labelled ones.
    """
    pulls = labelled.pulls
    variance = pulls @ pulls + (0 if nested else population.pulls @ population.pulls)
    if not np.ptp(labelled.values):
        return 0.0
    return float(np.clip(Sample(labels, labelled.design).pulls @ pulls / variance, 0, 1))


def corrected_mean(labels: Floats, labelled: Sample, population: Sample, lean: float) -> Estimate:
    """The population's mean prediction, plus the mean error of the predictions on the labelled rows."""
    # Moved to between 0 and 1, errors get the bounds of a proportion, which hold also when none was seen.
    errors = proportion((labels - lean * labelled.values + lean) / (1 + lean), labelled.design, 1 / (1 + lean))
    assert errors
    moved = combination([(lean, population.mean), (1 + lean, errors)])

    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        low, high = moved.bounds(alpha, growth)
        return _share(low - lean), _share(high - lean)

    return Estimate(_share(moved.value - lean), len(labels), bounds)


def unmixed_mean(labels: Floats, labelled: Sample, population: Sample) -> Estimate | None:
    """For labelled rows that were chosen by their label: the mix of both labels that explains the predictions.

    This is the Rogan-Gladen estimate. Its bounds are the furthest mixes that the three means cannot rule out.
    None unless the predictions are higher on one label than on the other.
    """
    from scipy.optimize import brentq

    if not np.ptp(labels):
        return None
    seen, on_ones, on_zeros = population.mean, labelled[labels == 1].mean, labelled[labels == 0].mean
    if on_ones.value <= on_zeros.value:
        return None
    value = _share((seen.value - on_zeros.value) / (on_ones.value - on_zeros.value))

    # A mean that no mix reaches counts as the nearest that one does. Else a worse fit would give narrower bounds.
    beyond = seen.value - (value * on_ones.value + (1 - value) * on_zeros.value)

    def bound(end: int, alpha: float, growth: float) -> float:
        def room(mix: float) -> float:
            unexplained = combination([(1, seen), (-mix, on_ones), (mix - 1, on_zeros)])
            return math.copysign(1, end - 0.5) * (unexplained.bounds(alpha, growth)[end] - beyond)

        return end if room(end) >= 0 else value if room(value) <= 0 else float(brentq(room, value, end))

    return Estimate(value, len(labels), lambda alpha, growth: (bound(0, alpha, growth), bound(1, alpha, growth)))


def _share(value: float) -> float:
    return min(1.0, max(0.0, value))
