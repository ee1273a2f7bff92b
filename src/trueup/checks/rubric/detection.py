"""The share of known issues that the rubric flags, beside its false alarms on clean work."""

from collections.abc import Sequence

import numpy as np

from trueup.checks.deciding import TOLERANCE, measured, unmeasured
from trueup.checks.rubric.scored_cases import GradedCase, Scored
from trueup.domain.criterion import is_remark
from trueup.domain.errors import listed
from trueup.domain.report import Check
from trueup.domain.result import IssueMatch
from trueup.domain.scale import PASS
from trueup.domain.settings import Bar
from trueup.stats.design import Design
from trueup.stats.estimate import Estimate
from trueup.stats.proportion import proportion

_MOST_ALARMS = 0.5


def detection(matches: Sequence[IssueMatch], alarms: Estimate | None, bar: Bar, unjudged: Sequence[str] = ()) -> Check:
    """An undecided issue cannot help the check to pass, nor fail it. `unjudged` has the case of each issue left out."""
    left_out = f"judge {listed(dict.fromkeys(unjudged), 3)}, or keep to this rubric's cases with --where id=ID"
    if not matches:
        step = "list the flaws that you know of in a known_issues column, or give --known-issues"
        return unmeasured(bar, left_out if unjudged else step)
    cases = np.unique([its.case for its in matches], return_inverse=True)[1]
    hits = np.array([bool(its.detected) for its in matches])
    found = proportion(hits, Design(np.ones(len(hits)), cases))
    assert found
    unread = sum(its.detected is None for its in matches)
    if found.value < bar.target - TOLERANCE:
        if found.value + unread / len(hits) >= bar.target - TOLERANCE:
            return Check(state="unmeasured", n=len(hits), bar=bar.target, next=_to_decide(matches))
        return measured("fail", found, bar, "give each missed kind of issue a criterion or a deduction")
    if alarms and alarms.value > _MOST_ALARMS:
        step = "the judge also flags most clean work, so its detections prove little"
        return measured("fail" if alarms.bounds()[0] > _MOST_ALARMS else "unmeasured", found, bar, step)
    if hits.sum() / (len(hits) + len(unjudged)) < bar.target - TOLERANCE:
        return measured("unmeasured", found, bar, left_out)
    if bar.floor is not None and found.bounds()[0] < bar.floor:
        return measured("unmeasured", found, bar, "add more known issues")
    return measured("pass", found, bar)


def _to_decide(matches: Sequence[IssueMatch]) -> str:
    undecided = [its for its in matches if its.detected is None]
    if unread := sum(its.key is not None for its in undecided):
        return f"name a judge with --matcher, to match what is only described in prose ({unread:,} of {len(matches):,})"
    cases = listed(dict.fromkeys(its.case for its in undecided), 3)
    return f"get a verdict on {cases} that has findings or a score for each criterion"


def false_alarms(artifacts: Sequence[GradedCase]) -> Estimate | None:
    """The share of clean cases that do not pass outright, or draw a finding graver than a remark."""
    firsts = [first for artifact in artifacts if artifact.clean and artifact.trials and (first := artifact.trials[0])]
    return proportion(np.array([raises_alarm(its) for its in firsts], dtype=np.bool_))


def raises_alarm(scored: Scored) -> bool:
    return scored.tier != PASS or any(not is_remark(finding.severity) for finding in scored.findings)
