"""When the hardening of a skill stops."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from trueup.checks.deciding import TOLERANCE
from trueup.features.skill.scenarios import Tier
from trueup.tuning.loop import STALLED_AFTER
from trueup.tuning.report import Stop

_SMALL_GAIN = 3


class SkillScore(NamedTuple):
    """One measurement of a skill, over all its working scenarios."""

    accuracy: float
    critical_met: int
    new_ambiguities: int
    critical_missed: int


def skill_stop(history: Sequence[SkillScore], tier: Tier) -> Stop | None:
    """`history` starts with the measurement before any change. Convergence outranks the other stops."""
    calm = [
        not now.new_ambiguities and now.accuracy - before.accuracy <= _SMALL_GAIN + TOLERANCE
        for before, now in pairwise(history)
    ]
    if len(calm) >= tier.calm and all(calm[-tier.calm :]):
        return "converged"
    if tier.cap is not None and len(calm) >= tier.cap:
        return "cap"
    # Winning back what was lost is no gain, or a skill that swings to and fro would never stop.
    best = [(standing.critical_met, 0 if standing.critical_missed else standing.accuracy) for standing in history]
    # With no critical item left to gain, accuracy is the progress, and a quiet iteration is on its way to converge.
    settling = bool(calm) and calm[-1] and not history[-1].critical_missed
    return "stalled" if len(calm) - best.index(max(best)) >= STALLED_AFTER and not settling else None
