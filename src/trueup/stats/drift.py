"""Evidence that an error rate has risen, which may be looked at after every answer for ever.

A unit stake is shared out over all the moments at which a rise might begin, and from its moment each share is bet
on the higher rate. While there is no rise the bets are fair at best, so the chance that the stake ever grows to
1/alpha is at most alpha (Ville's inequality).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

RISE = 0.2
"""The rise that the bets are placed on. Smaller ones are found more slowly."""

_HALF_THE_STAKE_BY = 100
_LEAST_RATE = 0.001
_ABSORBED = 0.75
"""The part of a rise that the usual rate may follow. Without a cap, a slow slide would become the norm."""


@dataclass(frozen=True)
class DriftEvidence:
    now: float = 0.0
    """What the stake has grown to. The search ends once it reaches `needed`."""
    needed: float = 1.0
    since: int = 0
    """How many answers came before the likeliest start of a rise."""

    @property
    def decisive(self) -> bool:
        return self.now >= self.needed


def rise_from_usual(before: Sequence[bool], after: Iterable[bool], expected: float, alpha: float) -> DriftEvidence:
    """Whether errors have become more common than they were. The usual rate is learnt from every answer so far.

    It starts from a beta prior that is worth one error at the rate `expected`. The bound of alpha is on average over
    that prior, so the few answers `before` are never taken for the exact rate.
    """

    def payoffs() -> Iterator[float]:
        errors, answers = 1 + sum(before), 1 / expected + len(before)
        start = errors / answers
        higher = _risen(start)
        for error in after:
            yield _payoff(error, min(errors / answers, start + _ABSORBED * (higher - start)), higher)
            errors, answers = errors + error, answers + 1

    return _staked(payoffs(), alpha)


def rise_above(rate: float, sampled: Iterable[tuple[bool, float]], least_chance: float, alpha: float) -> DriftEvidence:
    """Whether errors are more common than `rate`, from errors and non-errors with the chance that each was sampled.

    `least_chance` is fixed beforehand, and no chance is below it.
    """
    rate = min(max(rate, _LEAST_RATE), 1 - _LEAST_RATE)
    higher = _risen(rate)
    return _staked((1 + least_chance / chance * (_payoff(error, rate, higher) - 1) for error, chance in sampled), alpha)


def _risen(rate: float) -> float:
    return min(rate + RISE, (1 + rate) / 2)


def _payoff(error: bool, usual: float, higher: float) -> float:
    return higher / usual if error else (1 - higher) / (1 - usual)


def _staked(payoffs: Iterable[float], alpha: float) -> DriftEvidence:
    total = best = 0.0
    since = 0
    for moment, payoff in enumerate(payoffs):
        share = _HALF_THE_STAKE_BY / ((moment + _HALF_THE_STAKE_BY) * (moment + _HALF_THE_STAKE_BY + 1))
        if share >= best:
            best, since = share, moment
        total, best = (total + share) * payoff, best * payoff
        if total >= 1 / alpha:
            break
    return DriftEvidence(total, 1 / alpha, since)
