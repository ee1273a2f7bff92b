"""How often the judge would send back work that turned out fine, and let through work that did not."""

from trueup.checks.deciding import at_most, more_labels, unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.estimate import Estimate
from trueup.stats.proportion import proportion


def error_rate(outcomes: Outcomes, *, accepted: bool) -> Estimate | None:
    """False fails among the accepted cases, or false passes among the others."""
    decided, passing = outcomes.decided, outcomes.truth.passing
    if passing is None:
        return None
    rows = passing[decided.label] == accepted
    return proportion(passing[decided.verdict[rows]] != accepted, decided.design[rows])


def false_fail(outcomes: Outcomes, bar: Bar, alpha: float) -> Check:
    if (passing := outcomes.truth.passing) is None or (rate := error_rate(outcomes, accepted=True)) is None:
        return unmeasured(bar, "label some accepted cases")
    return at_most(
        rate,
        bar,
        alpha,
        needs=more_labels("accepted cases", int(passing[outcomes.unasked_labels].sum())),
        mend="read the accepted cases that the judge failed, and say in the rubric why they are fine",
    )
