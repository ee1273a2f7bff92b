"""From a reply to a verdict. When in doubt there is none: never a pass, never a fail."""

import json
import re
from collections.abc import Sequence
from typing import Any

from trueup.domain.exchange import Reply
from trueup.domain.judgment import Cause, Judgment, no_verdict
from trueup.domain.rubric import Parse
from trueup.domain.scale import FAIL, PASS, UNDECIDED, Scale, folded, number
from trueup.judging.reply_json import BROKEN, Object, at_path, documents, without_thinking

_UNFINISHED: dict[str, Cause] = {
    "length": "cut_off",
    "refused": "refused",
    "too_long": "too_long",
    "error": "error",
}
_REASON_KEYS = ("reason", "reasoning", "explanation", "rationale")
_VERDICT_KEY = re.compile(r"""["']verdict["']\s*:\s*["']?([^"',}\n]*)""", re.IGNORECASE)
_BARE = re.compile(r"(?:```\w*\s|[\s*_`\"'(])*(?:verdict[\s*_]*:[\s*_]*)?", re.IGNORECASE)


def unfinished(reply: Reply) -> Judgment | None:
    """The lack of a verdict in a reply that did not end well, whatever its text holds."""
    return None if reply.finish == "stop" else no_verdict(_UNFINISHED[reply.finish], reply.text or None)


def read_reply(reply: Reply, scale: Scale, parse: Parse | None = None) -> Judgment:
    if lack := unfinished(reply):
        return lack
    text = without_thinking(reply.text)
    found = documents(text)
    if parse and parse.pattern is not None:
        answers = [_captured(match) for match in re.finditer(parse.pattern, text)]
    elif parse and parse.path is not None:
        answers = [] if BROKEN in found else [v for item in found for v in at_path(item, parse.path)]
    else:
        answers = _default_answers(text, found, scale, parse)
    return judgment_of(answers, reason_in(found) or text.strip() or None, scale, parse)


def judgment_of(answers: Sequence[Any], reason: str | None, scale: Scale, parse: Parse | None = None) -> Judgment:
    """Every answer found in one reply must be on the scale, and they must all agree."""
    words = [answer if isinstance(answer, str) else json.dumps(answer) for answer in answers]
    verdicts = {_verdict(word, scale, parse) for word in words}
    if len(verdicts) > 1:
        return no_verdict("conflicting", reason)
    if not verdicts or (verdict := verdicts.pop()) is None:
        return no_verdict("off_scale" if {folded(word) for word in words} - UNDECIDED else "unreadable", reason)
    scored = scale.kind == "ordinal" or (parse is not None and parse.threshold is not None)
    score = number(verdict if scale.kind == "ordinal" else words[0]) if scored else None
    return Judgment(verdict, reason=reason, score=score)


def reason_in(found: Sequence[Any]) -> str | None:
    reasons = (r for item in found if isinstance(item, Object) for key in _REASON_KEYS for r in item.every(key))
    return next((reason for reason in reasons if isinstance(reason, str)), None)


def _default_answers(text: str, found: list[Any], scale: Scale, parse: Parse | None) -> list[Any]:
    objects = [item for whole in found for item in (whole if isinstance(whole, list) else [whole])]
    answers = [value for item in objects for value in at_path(item, "verdict")]
    if not answers and (scale.kind == "ordinal" or (parse and parse.threshold is not None)):
        answers = [value for item in objects for value in at_path(item, "score")]
    if BROKEN in found:
        # The judge's own object may be the broken one, and the sound one a quotation from the work.
        written = _VERDICT_KEY.findall(text)
        return [*answers, *written] if answers and len(written) > len(answers) else []
    if found:
        return answers
    lead = _BARE.match(text)
    bare = text[lead.end() if lead else 0 :].rstrip(" \t\r\n.!*_`\"')")
    # A whole reply that is one answer counts; an answer somewhere in prose does not.
    return [bare] if bare and (_verdict(bare, scale, parse) if scale.classes else " " not in bare) else []


def _captured(match: re.Match[str]) -> str:
    return next((group for group in match.groups() if group is not None), match[0])


def _verdict(word: str, scale: Scale, parse: Parse | None) -> str | None:
    if parse and parse.threshold is not None:
        value = number(word)
        low, high = scale.bounds or (float("-inf"), float("inf"))
        if value is None or not low <= value <= high:
            return None
        return PASS if value >= parse.threshold else FAIL
    if parse and parse.map:
        mapped = next((to for key, to in parse.map.items() if folded(key) == folded(word)), None)
        return None if mapped is None else scale.read(mapped)
    return scale.read(word)
