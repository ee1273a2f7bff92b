"""Whether a judge errs more than it did when it was armed."""

from collections.abc import Sequence

from trueup.features.gate.report import Error, Signal, Source
from trueup.stats.drift import DriftEvidence, rise_above, rise_from_usual

# Together they make 4%, which leaves room for a judge whose arming was a little lucky.
_ALPHA: dict[tuple[Source, Error], float] = {
    ("corpus", "false_fail"): 0.02,
    ("corpus", "false_pass"): 0.005,
    ("audit", "false_fail"): 0.01,
    ("audit", "false_pass"): 0.005,
}
_EXPECTED_OF_AN_ARMED_JUDGE: dict[Error, float] = {"false_fail": 0.05, "false_pass": 0.25}


def on_corpus(error: Error, at_arming: Sequence[bool], since: Sequence[bool]) -> Signal:
    """Each value says whether one verdict was wrong."""
    evidence = rise_from_usual(at_arming, since, _EXPECTED_OF_AN_ARMED_JUDGE[error], _ALPHA["corpus", error])
    return _signal("corpus", error, sum(at_arming) / len(at_arming), [(wrong, 1.0) for wrong in since], evidence)


def in_audits(error: Error, allowed: float, audits: Sequence[tuple[bool, float]], least_chance: float) -> Signal:
    """Each audit says whether the gate was wrong, and has the chance with which it was drawn."""
    return _signal("audit", error, allowed, audits, rise_above(allowed, audits, least_chance, _ALPHA["audit", error]))


def _signal(
    source: Source, error: Error, usual: float, seen: Sequence[tuple[bool, float]], evidence: DriftEvidence
) -> Signal:
    recent = seen[evidence.since :]
    return Signal(
        source=source,
        error=error,
        usual=usual,
        rate=_rate(seen),
        n=len(seen),
        recent_rate=_rate(recent),
        recent_n=len(recent),
        evidence=evidence.now,
        needed=evidence.needed,
    )


def _rate(seen: Sequence[tuple[bool, float]]) -> float | None:
    return sum(wrong / chance for wrong, chance in seen) / sum(1 / chance for _, chance in seen) if seen else None
