"""The six checks that say whether a judge is ready to act alone."""

from trueup.checks.deciding import unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.checks.readiness.assumed_weights import withheld, without_assumed_weights
from trueup.checks.readiness.decided_rows import decided_rows, lacking
from trueup.checks.readiness.false_fail import false_fail
from trueup.checks.readiness.kappa import kappa
from trueup.checks.readiness.length_bias import length_bias
from trueup.checks.readiness.position_bias import position_bias
from trueup.checks.readiness.self_consistency import self_consistency
from trueup.checks.readiness.self_preference import self_preference
from trueup.checks.truth import NONE
from trueup.domain.report import Check
from trueup.domain.settings import Settings
from trueup.stats.estimate import ALPHA


def readiness(outcomes: Outcomes, settings: Settings, alpha: float = ALPHA) -> dict[str, Check]:
    """Empty when no case has a label. `alpha` is the chance that each deciding bound may miss."""
    checks = _measured(outcomes, settings, alpha)
    unweighted = without_assumed_weights(outcomes)
    return withheld(checks, _measured(unweighted, settings, alpha)) if unweighted else checks


def _measured(outcomes: Outcomes, settings: Settings, alpha: float) -> dict[str, Check]:
    truth, bars = outcomes.truth, settings.bars
    if (truth.label == NONE).all():
        return {}
    others = {"kappa": kappa}
    if truth.scale.kind == "pairwise":
        others["position_bias"] = position_bias
    elif truth.scale.can_fail:
        others["false_fail"] = false_fail
    others |= {"self_consistency": self_consistency, "length_bias": length_bias}
    checks = {"decided_rows": decided_rows(outcomes, bars["decided_rows"])}
    if lacking(outcomes.decided_labels, truth, bars["decided_rows"]):
        return checks | {name: unmeasured(bars[name], "too few decided rows") for name in (*others, "self_preference")}
    checks |= {name: check(outcomes, bars[name], alpha) for name, check in others.items()}
    waiver = settings.waive.get("self_preference")
    return checks | {"self_preference": self_preference(outcomes, bars["self_preference"], alpha, waiver)}
