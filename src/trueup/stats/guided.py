"""Which rows to label, and in what order, so that every first part of the order is a stratified sample.

Strata cross the verdict with how far other opinions dissent from it. Each is drawn at a rate that follows the
standard deviation expected in it (Neyman's allocation). No label moves the order, so a wrong expectation costs
labels and biases nothing.
"""

from dataclasses import dataclass

import numpy as np

from trueup.stats.design import Codes, Floats

_DISSENT_BANDS = (0.0, 0.3, 0.6)
_MOST_VERDICT_BANDS = 6
_LEAST_SHARED_ERROR = 0.02
_SHARED_ERRORS_TO_DISSENT = 1 / 3
_SHUFFLED_TOGETHER = 10


@dataclass(frozen=True)
class Draws:
    stratum: Codes
    """Of each row drawn, in order."""
    sizes: Codes
    """How many rows each stratum holds."""

    def chances(self, drawn: int) -> Floats:
        """For each of the first `drawn` rows, the chance that it had of being among them."""
        first = self.stratum[:drawn]
        return np.asarray((np.bincount(first, minlength=len(self.sizes)) / self.sizes)[first])

    def covers(self, drawn: int) -> bool:
        """Whether the first rows stand for the whole, with one from every stratum."""
        return len(np.unique(self.stratum[:drawn])) == len(self.sizes)


def draw(verdict: Codes, dissent: Floats, lots: Floats) -> tuple[Codes, Draws]:
    """The rows in the order of drawing. A negative `verdict` is none. `lots` are uniform from 0 to 1, one a row."""
    band = _verdict_bands(verdict)
    keys = band * (len(_DISSENT_BANDS) + 1) + np.searchsorted(_DISSENT_BANDS, dissent)
    _, example, stratum, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    rates = _shared_errors(band, dissent.mean())[example] + np.bincount(stratum, dissent) / sizes
    wrong = np.minimum(rates, 0.5)

    place = np.empty(len(lots))
    place[np.lexsort((lots, stratum))] = np.arange(len(lots)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    due = np.where(place == 0, 0, (place + 0.5) / (sizes * np.sqrt(wrong * (1 - wrong)))[stratum])
    order = np.argsort(due, kind="stable")
    # Strata that took turns would let a labeller guess the verdict.
    turns = np.arange(len(order)) // _SHUFFLED_TOGETHER + np.random.default_rng(int(lots[0] * 2**53)).random(len(order))
    order = order[np.argsort(turns)]
    return order, Draws(stratum[order], sizes)


def _verdict_bands(verdict: Codes) -> Codes:
    """0 for no verdict. Of many classes or scores, neighbours share a band."""
    given = np.unique(verdict[verdict >= 0])
    bands = 1 + np.searchsorted(given, verdict) * min(len(given), _MOST_VERDICT_BANDS) // max(1, len(given))
    return np.where(verdict < 0, 0, bands)


def _shared_errors(band: Codes, mean_dissent: float) -> Floats:
    """For each row, the expected chance of an error that every opinion shares.

    Such errors are taken to be equally many under each verdict, and so denser under a rare one.
    """
    shared = max(_LEAST_SHARED_ERROR, mean_dissent * _SHARED_ERRORS_TO_DISSENT)
    counts = np.bincount(band)
    even = counts[1:].sum() / max(1, np.count_nonzero(counts[1:]))
    return np.where(band == 0, shared, shared * even / counts[band])
