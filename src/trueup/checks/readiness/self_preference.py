"""Whether the judge is kinder to work from its own family than other judges are."""

import numpy as np

from trueup.checks.deciding import measured, pooled_gap, unmeasured
from trueup.checks.outcomes import Outcomes
from trueup.checks.truth import NONE
from trueup.domain.family import families_in
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.estimate import Estimate, combination


def self_preference(outcomes: Outcomes, bar: Bar, alpha: float, waiver: str | None = None) -> Check:
    if gap := leniency(outcomes):
        if gap.bounds(alpha)[0] > bar.target:
            return measured("fail", gap, bar, "the judge favours its own family's work: use a judge of another family")
        return measured("pass", gap, bar)
    authors = outcomes.truth.authors
    if families := set(authors.values()) - families_in(outcomes.family):
        return Check(state="pass", bar=bar.target, note=f"measured on work by {_families(len(families))}")
    if families := _rival_families(outcomes):
        return Check(state="pass", bar=bar.target, note=f"also scored by {_families(len(families))} of judge")
    if waiver and len(authors) <= 1:
        return Check(state="waived", bar=bar.target, note=waiver)
    if not authors:
        return unmeasured(
            bar, "say who wrote the work (an author column, or --author), or add a judge of another family"
        )
    ended = "a second author has ended the waiver" if waiver else "all the work is by the judge's own family"
    return unmeasured(bar, f"{ended}: add work by another family's author, or a judge of another family")


def leniency(outcomes: Outcomes) -> Estimate | None:
    """The judge's gap between its own family's work and others', less the same gap in the other judges."""
    truth, decided = outcomes.truth, outcomes.decided
    favour = None if truth.scale.kind == "pairwise" else truth.favour
    if favour is None or not outcomes.rivals or families_in(outcomes.family).isdisjoint(truth.authors.values()):
        return None
    case = np.concatenate([rival.decided.case for rival in outcomes.rivals])
    given = np.concatenate([favour[rival.decided.verdict] for rival in outcomes.rivals])
    votes, totals = (np.bincount(case, weights, len(truth.label))[decided.case] for weights in (None, given))
    own, other = (truth.written_by(outcomes.family, inside)[decided.case] for inside in (True, False))
    side = np.where((votes > 0) & (own | other), own, NONE)
    # The difference from the others' mean lies between -1 and 1; halving it makes it a share.
    above_others = (favour[decided.verdict] - totals / np.maximum(votes, 1) + 1) / 2
    gap = pooled_gap(above_others, side, decided.label, decided.design)
    return gap and combination([(2, gap)])


def _rival_families(outcomes: Outcomes) -> set[str]:
    """Those with a verdict on a case that this judge was asked. One such rival speaks for its family."""
    found: set[str] = set()
    for rival in outcomes.rivals:
        if rival.family not in found and outcomes.asked[rival.decided.case].any():
            found.add(rival.family)
    return found


def _families(count: int) -> str:
    return "another family" if count == 1 else f"{count} other families"
