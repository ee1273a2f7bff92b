"""Prices the judges of a calibration, and adds the cheapest way to a ready one."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from statistics import fmean

import numpy as np

from trueup.backends.prices import Prices
from trueup.backends.tokens import Usage, likely_usage
from trueup.checks.ballots import Voter
from trueup.checks.cheapest import cheapest
from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.truth import Truth
from trueup.domain.case import WORK
from trueup.domain.errors import InputError
from trueup.domain.exchange import Request
from trueup.domain.family import family_of
from trueup.domain.reports.calibration import Result
from trueup.domain.reports.cheapest import Cheapest
from trueup.domain.rubric import Rubric
from trueup.domain.settings import JudgeSettings, Settings
from trueup.judging.prompts import chat_request
from trueup.judging.view import visible
from trueup.stats.design import Floats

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
