"""Whether the judge gives the same verdict when it is asked again."""

from trueup.checks.deciding import at_least, unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.design import Codes, Mask


def same_when_repeated(outcomes: Outcomes) -> tuple[Mask, Codes]:
    return outcomes.alike(outcomes.first, outcomes.in_trial(1), 2 * outcomes.case + outcomes.swapped)


def self_consistency(outcomes: Outcomes, bar: Bar, alpha: float) -> Check:
    if (rate := outcomes.share(*same_when_repeated(outcomes))) is None:
        return unmeasured(bar, "judge the same cases a second time (trial 2)")
    check = at_least(
        rate,
        bar,
        alpha,
        needs="judge about {} more cases twice".format,
        mend="spell out the borderline cases in the rubric, or lower the judge's temperature",
    )
    if rate.value == 1:
        check.note = "No verdict changed. If the judge is deterministic, that proves little."
    return check
