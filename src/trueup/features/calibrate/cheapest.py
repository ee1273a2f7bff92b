"""Finds the cheapest judge, panel or cascade that is ready."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from statistics import fmean

import numpy as np

from trueup.backends.prices import Prices
from trueup.backends.tokens import Usage, likely_usage
from trueup.checks.deciding import TOLERANCE
from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.readiness.measure import readiness
from trueup.checks.truth import NONE, Truth
from trueup.domain import voting
from trueup.domain.case import WORK
from trueup.domain.errors import InputError
from trueup.domain.exchange import Request
from trueup.domain.family import family_of
from trueup.domain.report import Check, worst
from trueup.domain.result import Cheapest, Choice, Result
from trueup.domain.rubric import Rubric
from trueup.domain.settings import JudgeSettings, Settings
from trueup.features.calibrate.ballots import Ballot, Voter
from trueup.judging.prompts import chat_request
from trueup.judging.view import visible
from trueup.stats.design import Floats, Mask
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


_CASES_SAMPLED = 32
_PROVIDER = re.compile(r"^(openai|anthropic|google)[-:/]", re.IGNORECASE)
# Names the list of prices to read. Nothing is sent there.
_SELLERS = {"google": "https://generativelanguage.googleapis.com"}


def cheapest_ready(
    lined: Mapping[Subject, Outcomes],
    measured: Mapping[Subject, Result],
    settings: Settings,
    rubrics: Sequence[Rubric] | None,
) -> list[Cheapest]:
    """For each stage with two priced judges or more. `rubrics` is None for live judges, whose cost is what was paid.

    Adds the estimated prices to `measured`.
    """

    @cache
    def requests(truth: Truth, variant: str | None) -> list[Request]:
        named = [its for its in rubrics or () if its.name == variant or len(rubrics or ()) == 1]
        return _sample_requests(truth, named[0] if named else None)

    def estimated_usd(subject: Subject) -> float | None:
        judge = settings.judges.get(subject.judge) or JudgeSettings(spec=f"recorded:{_PROVIDER.sub('', subject.judge)}")
        return _mean_usd(judge, lambda: requests(lined[subject].truth, subject.rubric))

    found = []
    for stage in dict.fromkeys(subject.stage for subject in lined):
        own = {subject: outcomes for subject, outcomes in lined.items() if subject.stage == stage}
        if len({subject.judge for subject in own if measured[subject].rank}) < 2:
            continue
        voters, estimated = [], []
        for subject, outcomes in own.items():
            usd: Floats = outcomes.rows["usd"].to_numpy()
            if np.isnan(usd).any() and rubrics is not None and (each := estimated_usd(subject)) is not None:
                usd = np.where(np.isnan(usd), each, usd)
                per_case = usd[outcomes.first].sum() / outcomes.asked.sum()
                measured[subject].figures["estimated_usd_per_1000"] = 1000 * float(per_case)
                estimated.append(subject.judge)
            if not np.isnan(usd).any():
                voters.append(Voter(subject, outcomes, usd))
        priced = {voter.subject.judge for voter in voters}
        # Nothing is ready without a repeat, and among free judges there is nothing to save.
        if len(priced) > 1 and any(len(voter.outcomes.trials) > 1 and voter.usd.any() for voter in voters):
            its = cheapest(voters, list(own.values()), settings)
            its.stage, its.estimated = stage, list(dict.fromkeys(estimated))
            its.unpriced = list(dict.fromkeys(subject.judge for subject in own if subject.judge not in priced))
            found.append(its)
    return found


def _sample_requests(truth: Truth, rubric: Rubric | None) -> list[Request]:
    """Empty where the cases do not hold the judged text."""
    corpus, pairs = truth.corpus, truth.scale.kind == "pairwise"
    rows = np.unique(np.linspace(0, len(corpus) - 1, _CASES_SAMPLED).astype(int)).tolist()
    rubric = rubric or Rubric(text="Is the work good?", pairwise=pairs)
    try:
        views = [visible(case, rubric, "ab" if pairs else None) for case in corpus.cases(rows)]
    except InputError:
        return []
    return (
        [chat_request(rubric, view) for view in views] if any(view.get(name) for view in views for name in WORK) else []
    )


def _mean_usd(judge: JudgeSettings, requests: Callable[[], Sequence[Request]]) -> float | None:
    if judge.price and not (judge.price.input or judge.price.output):
        return judge.price.call
    prices = Prices(judge.target, judge.base_url or _SELLERS.get(family_of(judge.target), ""), judge.price)
    if prices.usd(Usage(0, 0)) is None or not requests():
        return None
    return fmean(prices.usd(likely_usage(request, judge)) or 0 for request in requests())
