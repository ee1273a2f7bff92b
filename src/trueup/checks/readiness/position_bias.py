"""Whether the same side of a pair wins whichever is shown first."""

from trueup.checks.deciding import at_least, unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.design import Codes, Mask


def same_when_swapped(outcomes: Outcomes) -> tuple[Mask, Codes]:
    first, swapped = outcomes.first, outcomes.swapped
    return outcomes.alike(first & ~swapped, first & swapped, outcomes.case)


def position_bias(outcomes: Outcomes, bar: Bar, alpha: float) -> Check:
    if (rate := outcomes.share(*same_when_swapped(outcomes))) is None:
        return unmeasured(bar, "judge each pair in both orders (ab and ba)")
    return at_least(
        rate,
        bar,
        alpha,
        needs="add about {} more pairs".format,
        mend="the winner follows the order shown: name what decides in the rubric, or try another judge",
    )
