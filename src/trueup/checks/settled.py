"""Whether the labels so far settle a judge's readiness, when the question is put again after every label."""

from dataclasses import dataclass

from trueup.checks.false_fail import error_rate
from trueup.checks.kappa import kappa_estimate
from trueup.checks.outcomes import Outcomes
from trueup.checks.readiness import readiness
from trueup.domain.reports.base import Check, State, worst
from trueup.domain.settings import Settings
from trueup.stats.estimate import REPEATED_LOOKS_ALPHA

_NEED_LABELS = ("decided_rows", "kappa", "false_fail", "length_bias")
_STRICTER_FROM, _STRICTEST = 150, 0.002


@dataclass(frozen=True)
class Decision:
    state: State
    """Unmeasured until it is settled."""
    checks: dict[str, Check]
    alpha: float
    bounds: dict[str, tuple[float, float]]
    """Those that decide, which are wider than the intervals shown."""


def level(labels: int) -> float:
    """A longer labelling gives luck more chances, so its bounds grow stricter."""
    return max(_STRICTEST, REPEATED_LOOKS_ALPHA * _STRICTER_FROM / max(labels, _STRICTER_FROM))


def decide(outcomes: Outcomes, settings: Settings, complete: bool = False) -> Decision:
    """A missed target settles nothing until a bound misses it too, or the labelling is `complete`."""
    alpha = level(len(outcomes.truth.label))
    checks = {name: check for name, check in readiness(outcomes, settings, alpha).items() if name in _NEED_LABELS}
    bounds = {}
    for name, estimate in (("kappa", kappa_estimate(outcomes)), ("false_fail", error_rate(outcomes, accepted=True))):
        if estimate and (check := checks.get(name)) and check.value is not None:
            low, high = bounds[name] = estimate.bounds(alpha)
            if check.state == "fail" and not complete and low <= settings.bars[name].target <= high:
                check.state, check.note = "unmeasured", None
                check.next = "it misses the target so far, but more labels may change that"
    if (length := checks.get("length_bias")) and length.value is None:
        del checks["length_bias"]  # No label would give the work other lengths.
    return Decision(worst(check.state for check in checks.values()), checks, alpha, bounds)
