"""From a reply to a verdict. When in doubt there is none: never a pass, never a fail."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from trueup.domain.exchange import Reply
from trueup.domain.judgment import Cause, Judgment, no_verdict
from trueup.domain.rubric import Parse
from trueup.domain.scale import UNDECIDED, Scale, folded
from trueup.judging.replies.answer_reader import AnswerReader, Literally
from trueup.judging.replies.json import BROKEN, at_path, spans, without_thinking
from trueup.judging.replies.json_mentions import spelled
from trueup.judging.replies.mentions import PRAISING_KEYS, answer_key
from trueup.judging.replies.object import REASON_KEYS, Object
from trueup.judging.replies.repair import with_latex
from trueup.judging.replies.usual_answers import usual_answers

_UNFINISHED: dict[str, Cause] = {
    "length": "cut_off",
    "refused": "refused",
    "too_long": "too_long",
    "error": "error",
}


def unfinished(reply: Reply) -> Judgment | None:
    """The lack of a verdict in a reply that did not end well, whatever its text holds."""
    return None if reply.finish == "stop" else no_verdict(_UNFINISHED[reply.finish], reply.text or None)


def read_reply(
    reply: Reply, scale: Scale, parse: Parse | None = None, words: Mapping[str, str | None] | None = None
) -> Judgment:
    """Read a reply's verdict. Where there is none, the reason is the whole reply.

    On a pass/fail scale with no map or threshold, `words` says what folded answers mean. None is no verdict.
    """
    if lack := unfinished(reply):
        return lack
    reader = AnswerReader(scale, parse, words)
    text = without_thinking(reply.text)
    located = spans(text)
    found = [span.value for span in located]
    if parse and parse.pattern is not None:
        answers = [_captured(match) for match in re.finditer(parse.pattern, text)]
    elif parse and parse.path is not None:
        answers = [] if BROKEN in found else [value for item in found for value in at_path(item, parse.path)]
        if answer_key(parse.path.rpartition(".")[2]) in PRAISING_KEYS:
            answers = [Literally(spelled(answer)) for answer in answers]
    else:
        answers = usual_answers(text, located, reader)
    judgment = _judgment(answers, text.strip() or None, reader)
    if judgment.verdict is None:
        return judgment
    return replace(judgment, reason=reason_in(found) or judgment.reason)


def judgment_of(answers: Sequence[Any], reason: str | None, scale: Scale, parse: Parse | None = None) -> Judgment:
    """Give the verdict of the answers found in one reply. They must all be on the scale, and agree."""
    return _judgment(answers, reason, AnswerReader(scale, parse))


def reason_in(found: Sequence[Any]) -> str | None:
    reasons = (r for item in found if isinstance(item, Object) for key in REASON_KEYS for r in item.every(key))
    return next((with_latex(str(reason)) for reason in reasons if isinstance(reason, str)), None)


def _judgment(answers: Sequence[Any], reason: str | None, reader: AnswerReader) -> Judgment:
    words = [spelled(answer) for answer in answers]
    verdicts = {reader.verdict(word) for word in words}
    if len(verdicts) > 1:
        return no_verdict("conflicting", reason)
    if not verdicts or (verdict := verdicts.pop()) is None:
        return no_verdict("off_scale" if {folded(word) for word in words} - UNDECIDED else "unreadable", reason)
    if reader.scale.kind == "ordinal":
        return Judgment(verdict, reason=reason, score=reader.score(verdict))
    return Judgment(verdict, reason=reason, score=None if reader.threshold is None else reader.score(words[0]))


def _captured(match: re.Match[str]) -> str:
    return next((group for group in match.groups() if group is not None), match[0])
