"""Picks the cheapest judge, panel or cascade that is ready on one half of the cases, and tests it on the other."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from trueup.checks.ballots import Ballot, Voter
from trueup.checks.deciding import TOLERANCE
from trueup.checks.outcomes import Outcomes
from trueup.checks.readiness import readiness
from trueup.checks.truth import NONE, Truth
from trueup.domain import voting
from trueup.domain.reports.base import Check, worst
from trueup.domain.reports.cheapest import Cheapest, Choice
from trueup.domain.settings import Settings
from trueup.stats.design import Mask
from trueup.stats.estimate import ALPHA
from trueup.stats.kappa import confusion, kappa_of

_MEMBERS = 3
_CHEAPEST_COMBINED, _BEST_COMBINED = 6, 2
_MOST_CASES_TO_CHOOSE_ON = 2000
_SHORTLIST = 3
_NEAR_MISSES = 8


def cheapest(voters: Sequence[Voter], everyone: Sequence[Outcomes], settings: Settings, seed: int = 0) -> Cheapest:
    """`voters` are the judges with a price, and `everyone` all those of the stage."""
    choosing, confirming = halves(everyone[0].truth, seed)
    listed = _shortlist(voters, choosing, everyone, settings)
    found = Cheapest(choosing_cases=choosing.sum(), confirming_cases=confirming.sum(), shortlisted=len(listed))
    for chosen in listed:
        ballot = Ballot.of(chosen.rule, chosen.voters, confirming)
        # The shortlist shares one judge's chance of passing by luck.
        if checks := _if_ready(ballot, everyone, settings, ALPHA / len(listed)):
            found.choice = Choice(
                judge=ballot.spec,
                rubric=ballot.voters[0].subject.rubric,
                usd_per_1000=1000 * ballot.usd_per_case,
                escalated=ballot.escalated[ballot.first].mean() if ballot.rule == "cascade" else None,
                checks=checks,
            )
            break
    return found


def halves(truth: Truth, seed: int) -> tuple[Mask, Mask]:
    """The labelled cases to choose on and to confirm on. A cluster stays whole, and other cases are dealt by label."""
    random, labelled = np.random.default_rng(seed), truth.label != NONE
    choosing = np.zeros(len(labelled), dtype=np.bool_)
    if (cluster := truth.design.cluster) is None:
        order = np.lexsort((random.random(len(labelled)), truth.label))
        choosing[order[::2]] = True
    else:
        order = random.permutation(cluster.max() + 1)
        sizes = np.bincount(cluster[labelled], minlength=len(order))[order]
        choosing = np.isin(cluster, order[np.cumsum(sizes) - sizes / 2 <= sizes.sum() / 2])
    confirming = labelled & ~choosing
    choosing &= labelled
    choosing[random.permutation(np.flatnonzero(choosing))[_MOST_CASES_TO_CHOOSE_ON:]] = False
    return choosing, confirming


def kappa_on(ballot: Ballot) -> float:
    """The estimate alone, which costs next to nothing. NaN where there is none."""
    return _estimates(ballot)[0]


def _shortlist(voters: Sequence[Voter], cases: Mask, everyone: Sequence[Outcomes], settings: Settings) -> list[Ballot]:
    """The cheapest that is ready, then dearer ones that agree better with the labels, in case it was only lucky."""
    listed: list[Ballot] = []
    to_beat, misses = -1.0, 0
    bars = settings.bars
    for ballot in sorted(_candidates(voters, cases), key=lambda its: (its.usd_per_case, len(its.voters))):
        kappa, false_fail = _estimates(ballot)
        if not kappa > max(to_beat, bars["kappa"].target - TOLERANCE):
            continue
        if false_fail > bars["false_fail"].target + TOLERANCE:
            continue
        if _if_ready(ballot, everyone, settings, ALPHA):
            listed.append(ballot)
            to_beat = kappa
            if len(listed) == _SHORTLIST:
                break
        elif (misses := misses + 1) >= _NEAR_MISSES:
            # The evidence is thin for all alike, so the full checks are kept for those that do better.
            to_beat = kappa
    return listed


def _candidates(voters: Sequence[Voter], cases: Mask) -> Iterator[Ballot]:
    singles = [ballot for voter in voters if (ballot := Ballot.of(None, [voter], cases)).first.any()]
    kappas = {ballot: kappa for ballot in singles if (kappa := kappa_on(ballot)) > 0}
    singles = sorted(kappas, key=lambda its: (its.usd_per_case, -kappas[its]))
    yield from singles
    for rubric in dict.fromkeys(single.voters[0].subject.rubric for single in singles):
        # A spec cannot hold a name with a comma, such as that of a recorded panel.
        its = [one for one in singles if one.voters[0].subject.rubric == rubric and "," not in one.spec]
        kept = {*its[:_CHEAPEST_COMBINED], *sorted(its, key=kappas.__getitem__)[-_BEST_COMBINED:]}
        for members in combinations([one.voters[0] for one in its if one in kept], _MEMBERS):
            yield from (Ballot.of(rule, members, cases) for rule in voting.RULES)


def _estimates(ballot: Ballot) -> tuple[float, float]:
    """Kappa and the share of false fails."""
    truth, decided = ballot.voters[0].outcomes.truth, ballot.first & (ballot.verdict != NONE)
    case = ballot.case[decided]
    if not len(case):
        return np.nan, 0
    table = confusion(truth.label[case], ballot.verdict[decided], len(truth.classes), truth.design.weight[case])
    accepted = table[:0] if truth.passing is None else table[truth.passing]
    failed = accepted[:, ~truth.passing].sum() / accepted.sum() if truth.passing is not None and accepted.any() else 0
    return float(kappa_of(table, truth.distance)), float(failed)


def _if_ready(
    ballot: Ballot, everyone: Sequence[Outcomes], settings: Settings, alpha: float
) -> dict[str, Check] | None:
    checks = readiness(ballot.outcomes(everyone), settings, alpha) if ballot.first.any() else {}
    return checks if worst(check.state for check in checks.values()) == "pass" else None
