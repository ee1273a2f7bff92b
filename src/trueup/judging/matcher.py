"""Asks a judge whether a finding reports a known issue that is only described in prose."""

from collections.abc import Sequence

from trueup.domain.case import Case
from trueup.domain.exchange import Plan
from trueup.domain.rubric import Fit, Rubric
from trueup.domain.scale import PASS
from trueup.judging.judge import Judge, Task

_SAME_FAULT = Rubric(
    name="matcher",
    text="Known fault: {{input}}\nReviewer's remark: {{output}}\n"
    "Does the reviewer's remark point out the known fault itself, and not just some other fault? Answer yes or no.",
    fit=Fit(places={"input": ("input",), "output": ("output",)}, template=False),
)


def first_match(matcher: Judge, issue: str, candidates: Sequence[str]) -> Plan[tuple[bool | None, str | None]]:
    """Whether a candidate reports the issue, and which. None when none does but some got no verdict."""
    unread = False
    for candidate in candidates:
        pair = Case("match", {"input": issue, "output": candidate})
        judgment = yield from matcher.plan(Task(pair, _SAME_FAULT, _SAME_FAULT.answers))
        if judgment.verdict == PASS:
            return True, candidate
        unread |= judgment.verdict is None
    return None if unread else False, None
