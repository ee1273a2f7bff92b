"""Whether, among work of the same quality, the judge favours the longer or the shorter."""

import numpy as np

from trueup.checks.deciding import TOLERANCE, gaps_by_label, measured, pooled_gap, unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.checks.truth import NONE, Truth
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.design import Floats
from trueup.stats.estimate import Estimate


def pools_labels(truth: Truth) -> bool:
    """The largest of many small labels' gaps would be mostly noise."""
    return truth.scale.kind in ("classes", "ordinal") or len(truth.classes) > 2


def credit(truth: Truth) -> Floats:
    """What each verdict (column) is worth under each label (row): its favour or, for mere classes, being right."""
    classes = len(truth.classes)
    return np.eye(classes) if truth.favour is None else np.tile(truth.favour, (classes, 1))


def length_gap(outcomes: Outcomes) -> Estimate | None:
    decided, truth = outcomes.decided, outcomes.truth
    sample = (
        credit(truth)[decided.label, decided.verdict],
        truth.longer[decided.case],
        decided.label,
        decided.design,
    )
    if pools_labels(truth):
        return pooled_gap(*sample)
    if not (gaps := gaps_by_label(*sample)):
        return None
    larger = max(gaps, key=lambda gap: abs(gap.value))
    # The larger of two gaps has had two chances to be large, so its bounds are stricter.
    return Estimate(larger.value, larger.n, lambda alpha, growth: larger.bounds(alpha / len(gaps), growth))


def length_bias(outcomes: Outcomes, bar: Bar, alpha: float) -> Check:
    if (gap := length_gap(outcomes)) is None:
        known = (outcomes.truth.longer != NONE).any()
        return unmeasured(bar, "add work of other lengths" if known else "include the judged text in the cases")
    if abs(gap.value) <= bar.target + TOLERANCE:
        return measured("pass", gap, bar)
    low, high = gap.bounds(alpha)
    favoured = "longer" if gap.value > 0 else "shorter"
    # No mere class is kinder than another, so there the gap is one of agreement.
    does, may = ("agrees more on", "agree more on") if outcomes.truth.favour is None else ("favours", "favour")
    if low > bar.target or high < -bar.target:
        return measured("fail", gap, bar, f"the judge {does} {favoured} work: say in the rubric what length is worth")
    get = "judge" if len(outcomes.unasked_labels) else "label"
    return measured("unmeasured", gap, bar, f"the judge may {may} {favoured} work: {get} more cases to tell")
