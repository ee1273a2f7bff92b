"""What a finished loop has shown: on the hold-out where there is one, and else on the cases that it saw."""

import numpy as np

from trueup.checks.deciding import measured
from trueup.domain.report import Check, State
from trueup.domain.settings import Bar
from trueup.features.improve.known_issues import counted
from trueup.features.improve.measurement import Tally, gain
from trueup.features.improve.objectives import Catalogue
from trueup.features.improve.report import BeforeAfter, Draft, Figures, ImprovementReport, SpreadChange
from trueup.features.improve.target import RubricTarget
from trueup.stats.estimate import Estimate
from trueup.tuning.loop import LoopHistory
from trueup.tuning.report import Diagnosis


def conclude(report: ImprovementReport, course: LoopHistory[Tally], target: RubricTarget) -> None:
    first, last = course.history[0], course.history[-1]
    if isinstance(target.correctness, Catalogue):
        report.draft = _draft(target.correctness, first, last)
        return
    report.tuning = _before_after(first, last)
    if not ((original := target.original_on_holdout) and (revised := course.holdout)):
        return
    report.holdout, general = _before_after(original, revised), report.stop != "overfit"
    if gained := gain(revised.against(original)):
        # Beating a rubric that is worse than chance proves nothing unless the new one is better than chance.
        now = report.holdout.after
        report.gain = _claim(gained, general and (now.kappa or 0) > 0, sure=(now.low or 0) > 0)
    if target.spread_on_holdout:
        before, after, narrowed = target.spread_on_holdout
        possible = general and after.value < before.value and target.correctness.holds(revised, original)
        report.spread = SpreadChange(before=before.value, after=after.value, narrowed=_claim(narrowed, possible))
    claim = report.gain
    if target.claims_steadiness and report.gain and report.spread:
        claim, report.gain.state, report.gain.next = report.spread.narrowed, "waived", None
    report.state = claim.state if claim else "fail"
    report.improved = report.state == "pass"


def _claim(gained: Estimate, possible: bool, sure: bool = True) -> Check:
    better = possible and gained.value > 0
    state: State = "fail" if not better else "pass" if sure and gained.bounds()[0] > 0 else "unmeasured"
    more = "label more cases: the hold-out is too small to confirm this gain" if state == "unmeasured" else None
    return measured(state, gained, Bar(target=0, floor=0), more)


def _draft(aim: Catalogue, first: Tally, last: Tally) -> Draft:
    before, after = aim.shortfalls(first.rubric), aim.shortfalls(last.rubric)
    return Draft(
        cases=len(aim.rows),
        issues=sum(len(aim.bench.known[row].issues) for row in aim.rows),
        before=counted(before),
        after=counted(after),
        left=[Diagnosis(miss=shortfall.miss, item=shortfall.item) for shortfall in after],
    )


def _before_after(before: Tally, after: Tally) -> BeforeAfter:
    return BeforeAfter(cases=len(set(before.case.tolist())), before=_figures(before), after=_figures(after))


def _figures(tally: Tally) -> Figures:
    figures = Figures(agreement=tally.accuracy / 100)
    if kappa := tally.kappa:
        figures.kappa, (figures.low, figures.high) = kappa.value, kappa.bounds()
    own = tally.against(tally)
    figures.false_fail, figures.false_pass = (
        float(np.average(errors[0], weights=errors[2].weight)) if errors and len(errors[0]) else None
        for errors in (own.errors(accepted=True), own.errors(accepted=False))
    )
    return figures
