"""A judge's answer to each criterion, with the findings behind it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from trueup.domain.case import WORK, as_text, structured
from trueup.domain.criterion import SEVERITIES, TOP, Criterion, is_remark
from trueup.domain.exchange import Reply
from trueup.domain.judgment import Cause, Finding, Judgment
from trueup.domain.names import slug
from trueup.domain.quotes import locate
from trueup.domain.rubric import Rubric, ordinal
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.judging.replies.json import BROKEN, mended_documents, without_thinking
from trueup.judging.replies.object import Object
from trueup.judging.replies.repair import with_latex
from trueup.judging.replies.verdict import judgment_of, reason_in, unfinished
from trueup.judging.view import View

_WRAPPERS = ("criteria", "dimensions", "scores")

WHOLE = ""
"""Stands for a criterion's name when the judge gave one verdict on the rubric as a whole."""


@dataclass(frozen=True, slots=True)
class Answer:
    score: float | None = None
    """From 0 to 10, before deductions. None with no `cause` means that the judge could not tell."""
    verdict: str | None = None
    """For a criterion that is met or missed."""
    chance: float | None = None
    """The local judge's probability of yes."""
    reason: str | None = None
    cause: Cause | None = None
    findings: tuple[Finding, ...] = ()


def answer_of(
    said: Judgment, criterion: Criterion | None, findings: tuple[Finding, ...] = (), chance: float | None = None
) -> Answer:
    """`said` is on the criterion's own scale. A missed criterion is itself a finding, where none is listed."""
    if said.verdict is None:
        return Answer(reason=said.reason, cause=said.cause)
    if criterion and criterion.scale:
        low, high = criterion.scale
        return Answer(TOP * (float(said.verdict) - low) / (high - low), reason=said.reason, findings=findings)
    if criterion and said.verdict == FAIL and not any(finding.supported for finding in findings):
        missed = finding_for(criterion, said.reason or "")
        findings = (*findings, replace(missed, error=missed.error or "not met"))
    score = TOP * (chance if criterion and criterion.soft and chance is not None else said.verdict == PASS)
    return Answer(score, said.verdict, chance, said.reason, findings=findings)


def finding_for(criterion: Criterion, message: str, match: re.Match[str] | None = None) -> Finding:
    """A finding that names no error is of the criterion's first kind."""
    found = Finding(message, criterion.name)
    if criterion.deductions:
        found = replace(found, error=criterion.deductions[0].error, severity=criterion.deductions[0].severity)
    return replace(found, quote=match[0], start=match.start(), end=match.end()) if match else found


def read_criteria(reply: Reply, rubric: Rubric, view: View) -> tuple[dict[str, Answer], bool]:
    """Reads one reply that answers every criterion. Also says whether it names any of them."""
    if lack := unfinished(reply):
        return {criterion.name: answer_of(lack, criterion) for criterion in rubric.asked}, True
    found = mended_documents(without_thinking(reply.text))
    objects = [] if BROKEN in found else [item for item in found if isinstance(item, Object)]
    objects += [inner for item in objects for key in _WRAPPERS for inner in _objects(item.every(key))]
    pairs = [(slug(name), value) for item in objects for name, value in item.pairs]
    listed = [items for item in objects for key in _WRAPPERS for items in item.every(key) if isinstance(items, list)]
    pairs += [(slug(str(name)), item) for items in listed for item in _objects(items) for name in item.every("name")]
    # What a mended reason quotes can contradict a criterion's answer, but cannot give one.
    named = {name for name, _ in pairs}
    pairs += [(slug(name), word) for item in objects for name, word in item.doubts if word and slug(name) in named]
    given = {c.name: [value for name, value in pairs if name == slug(c.name)] for c in rubric.asked}
    return {c.name: _answer(c, given[c.name], view) for c in rubric.asked}, any(given.values())


def _answer(criterion: Criterion, values: list[Any], view: View) -> Answer:
    key, scale = ("score", ordinal(criterion.scale)) if criterion.scale else ("verdict", Scale())
    said = [v for value in values for v in (value.answers(key) if isinstance(value, Object) else [value])]
    if criterion.scale and said == [None]:
        return Answer(reason=reason_in(values))
    lists = [items for value in _objects(values[:1]) for items in value.every("findings") if isinstance(items, list)]
    findings = tuple(_finding(item, criterion, view) for items in lists[:1] for item in _objects(items))
    return answer_of(judgment_of(said, reason_in(values), scale), criterion, findings)


def _finding(given: Object, criterion: Criterion, view: View) -> Finding:
    message, error, severity, quote = (
        next((with_latex(value).strip() for value in given.every(key) if isinstance(value, str)), "")
        for key in ("message", "error", "severity", "quote")
    )
    rule = criterion.deduction_for(error)
    named = slug(severity)
    severity = rule.severity if rule else named if named in SEVERITIES or is_remark(named) else "warn"
    finding = Finding(message, criterion.name, rule.error if rule else None, severity, quote or None)
    if not quote:
        return finding
    if span := locate(quote, as_text(view.get("output", ""))):
        return replace(finding, start=span[0], end=span[1])
    # In work that is JSON, a judge quotes the words and not their escapes.
    texts = (text for name in WORK if name in view for text in _strings(view[name]))
    return replace(finding, supported=any(locate(quote, text) for text in texts))


def _strings(value: Any) -> list[str]:
    value = structured(value) if isinstance(value, str) else value
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [as_text(value), *(text for item in inner for text in _strings(item))]
    return [as_text(value)]


def _objects(values: list[Any]) -> list[Object]:
    return [value for value in values if isinstance(value, Object)]
