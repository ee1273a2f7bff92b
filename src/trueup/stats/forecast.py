"""What the whole of a finite population will show, given a random part of it."""

import numpy as np

from trueup.stats.design import Floats


def whole_population(
    seen: Floats,
    seen_rows: Floats,
    unseen: Floats,
    unseen_rows: Floats,
    draws: int,
    random: np.random.Generator,
) -> Floats:
    """Draws of the final totals, shaped (draws, strata, outcomes): a beta-binomial for each stratum.

    `seen` holds the weight of each outcome in each stratum so far and `unseen` each stratum's weight still to
    come. The `_rows` arrays say how many independent rows those weights are worth.
    """
    so_far = seen.sum(1, keepdims=True)
    counts = np.divide(seen * seen_rows[:, None], so_far, out=np.zeros_like(seen), where=so_far > 0)
    # Half a row for each of two outcomes is Jeffreys' prior; more outcomes share the same one row.
    chances = random.standard_gamma(counts + 1 / seen.shape[1], (draws, *seen.shape)) + np.finfo(float).tiny
    to_come = np.maximum(np.rint(unseen_rows), 1).astype(np.int64)
    arrivals = random.multinomial(to_come, chances / chances.sum(-1, keepdims=True))
    return np.asarray(seen + arrivals * (unseen / to_come)[:, None])
