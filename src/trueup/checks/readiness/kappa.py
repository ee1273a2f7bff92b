"""Whether the judge agrees with the labels more than chance would."""

import numpy as np

from trueup.checks.deciding import at_least, more_labels, unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats import kappa as statistic
from trueup.stats.estimate import Estimate

_INVERTED = (
    "the labels look inverted: the judge differs from them more than chance would. Say which label is good work with "
    "--pass label=VALUE, or which of the judge's answers with --pass verdict=VALUE"
)


def kappa_estimate(outcomes: Outcomes) -> Estimate | None:
    decided = outcomes.decided
    return statistic.kappa(decided.label, decided.verdict, outcomes.truth.distance, decided.design)


def kappa(outcomes: Outcomes, bar: Bar, alpha: float) -> Check:
    if (estimate := kappa_estimate(outcomes)) is None:
        return unmeasured(bar, "label cases of more than one outcome")
    check = at_least(
        estimate,
        bar,
        alpha,
        needs=more_labels("cases", len(outcomes.unasked_labels)),
        mend="read where judge and labels differ, then sharpen the rubric or try another judge",
        rows=len(outcomes.decided_labels),
    )
    if check.high is not None and check.high < 0:
        check.next = (
            _INVERTED if outcomes.truth.scale.kind == "binary" else "the labels look inverted: check which way they run"
        )
    elif check.state == "fail" and outcomes.truth.scale.kind != "ordinal":
        balanced = _if_balanced(outcomes)
        if balanced >= bar.target:
            check.note = (
                f"Prevalence alone fails kappa: with the same error rates and equally common labels "
                f"it would be {balanced:.2f}."
            )
    return check


def _if_balanced(outcomes: Outcomes) -> float:
    decided, truth = outcomes.decided, outcomes.truth
    table = statistic.confusion(decided.label, decided.verdict, len(truth.classes), decided.design.weight)
    totals = table.sum(1, keepdims=True)
    return float(statistic.kappa_of(table / np.where(totals > 0, totals, 1), truth.distance))
