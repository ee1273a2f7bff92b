"""Whether repeated trials of two arms differ, when trials were added where the answers disagreed.

Trials come in rounds, and whether a fixture gets another round depends only on the answers of both arms pooled.
Dealing each round's answers out to the arms afresh therefore changes no decision to go on, and the permutation
test stays exact however deep a fixture went.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from trueup.stats.design import Floats

_DEALS = 2000
_SUMS = 20_000
_PLACES = 9

Counts = tuple[int, ...]
"""How many trials gave each class. The last place counts those with no verdict."""


class Trials(NamedTuple):
    rounds: tuple[tuple[Counts, Counts], ...]
    """The old and the new arm's answers, equally many in each round."""
    right: tuple[bool, ...] | None = None
    """For each class, whether it is expected. None where nothing is."""


class Gain(NamedTuple):
    value: float
    """The mean fall in a fixture's loss: its share of unexpected answers, else the chance that two trials differ."""
    p: float
    """Two-sided."""


def gain(fixtures: Iterable[Trials]) -> Gain:
    random = np.random.default_rng(0)  # The same trials always give the same answer.
    alike = Counter(fixtures)
    observed, by_chance = 0.0, np.zeros(_SUMS)
    pools: Counter[tuple[tuple[Counts, ...], tuple[bool, ...] | None]] = Counter()
    for (rounds, right), count in alike.items():
        old, new = np.array(rounds, dtype=np.float64).sum(0)
        observed += count * float(_fall(old, new, right))
        if np.count_nonzero(old + new) > 1:
            pools[tuple(tuple(np.add(*both)) for both in rounds), right] += count
    for (pooled, right), count in sorted(pools.items(), key=repr):
        dealt = np.sum([random.multivariate_hypergeometric(pool, sum(pool) // 2, _DEALS) for pool in pooled], 0)
        falls = _fall(dealt, np.sum(pooled, 0) - dealt, right)
        # Each deal's mirror image is as likely, and counting it keeps a sum over many fixtures centred.
        values, times = np.unique(np.concatenate([falls, -falls]), return_counts=True)
        shares = times / times.sum()
        by_chance += (
            random.choice(values, _SUMS, p=shares)
            if count == 1
            else (random.multinomial(count, shares, _SUMS) @ values)
        )
    as_far = np.count_nonzero(np.abs(by_chance) >= abs(observed) - 10**-_PLACES)
    return Gain(round(observed / max(1, alike.total()), _PLACES), (1 + as_far) / (1 + _SUMS))


def _fall(old: Floats, new: Floats, right: tuple[bool, ...] | None) -> Floats:
    """Zero where an arm has too few verdicts to have a loss."""
    return np.nan_to_num(_loss(old[..., :-1], right) - _loss(new[..., :-1], right))


def _loss(counts: Floats, right: tuple[bool, ...] | None) -> Floats:
    total = counts.sum(-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        if right is not None:
            return np.asarray(1 - counts @ np.array(right) / total)
        return np.asarray(1 - (counts * (counts - 1)).sum(-1) / (total * (total - 1)))
