"""Whether there are enough labelled cases with a verdict to measure anything."""

import math

import numpy as np

from trueup.checks.deciding import TOLERANCE
from trueup.checks.outcomes import Outcomes
from trueup.checks.truth import NONE, Truth
from trueup.domain.judgment_table import commonest_cause
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.design import Codes
from trueup.stats.proportion import proportion

FEWEST_OF_AN_OUTCOME = 5
MOST_WITHOUT_VERDICT = 0.05


def decided_rows(outcomes: Outcomes, bar: Bar) -> Check:
    labels = outcomes.decided_labels
    check = Check(state="pass", value=len(labels), n=len(labels), bar=bar.target)
    lost = proportion(outcomes.verdict == NONE)
    # In a handful of answers, one without a verdict is not yet a rate.
    if lost and (lost.value if lost.n >= bar.target else lost.bounds()[0]) > MOST_WITHOUT_VERDICT + TOLERANCE:
        cause = commonest_cause(outcomes.rows)
        check.state = "fail"
        check.next = f"{lost.value:.1%} of the answers hold no verdict, and 5% may; mostly, {cause}"
    elif lacking(labels, outcomes.truth, bar):
        unasked = outcomes.unasked_labels
        step = lacking(np.concatenate([labels, unasked]), outcomes.truth, bar)
        check.state = "unmeasured"
        check.next = step or f"judge the labelled cases that have no answer ({len(unasked):,})"
    return check


def lacking(labels: Codes, truth: Truth, bar: Bar) -> str | None:
    """What has to be labelled before the other checks can be measured."""
    steps = [f"{more} more {outcome}" for outcome, count in _outcome_counts(labels, truth).items()
             if (more := FEWEST_OF_AN_OUTCOME - count) > 0]  # fmt: skip
    if (short := math.ceil(bar.target) - len(labels)) > 0:
        return f"label at least {short} more cases" + (f", with {' and '.join(steps)}" if steps else "")
    return f"add cases: {' and '.join(steps)}" if steps else None


def _outcome_counts(labels: Codes, truth: Truth) -> dict[str, int]:
    counts = np.bincount(labels, minlength=len(truth.classes))
    if truth.passing is not None:
        passing = int(counts[truth.passing].sum())
        return {"labelled pass": passing, "labelled fail": len(labels) - passing}
    if truth.scale.kind == "ordinal":
        return {"with other than the commonest score": len(labels) - int(counts.max())}
    # A class that no case of the corpus has is not an outcome, unless that would leave only one.
    occurs = np.bincount(truth.label[truth.label != NONE], minlength=len(counts)) > 0
    if truth.scale.kind == "pairwise":
        occurs = np.isin(truth.classes, ("a", "b"))
    outcomes = {f"labelled {name}": int(counts[code]) for code, name in enumerate(truth.classes) if occurs[code]}
    return outcomes if len(outcomes) > 1 else outcomes | {"of another class": 0}
