"""The answers under the usual keys of a reply's JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from trueup.judging.replies.answer_reader import is_score
from trueup.judging.replies.json import Span, opens_reply
from trueup.judging.replies.mentions import CORRECT_KEYS, KEYS, Mention, Rank, answer_key, quotes_work
from trueup.judging.replies.object import REASON_KEYS, Mended, Object

# Any other object may be about one aspect, or be quoted from the work.
_WRAPPERS = ("evaluation", "eval", "assessment", "review", "grading", "judge", "final", "summary")
_TOP_KEYS = ("max_score", "max", "out_of")
_TAIL = re.compile(r"[\s`]*+")
_LINE_END = re.compile(r"[ \t\r`]*+(?:\n|\Z)")


def json_mentions(text: str, span: Span, wants_score: bool) -> list[Mention]:
    found = []
    for item in span.value if isinstance(span.value, list) else [span.value]:
        if not isinstance(item, Object):
            continue
        objects = [item, *(value for name, value in item.pairs if isinstance(value, Object) and _wraps(name))]
        own = stands_alone(text, span) or any(inner.every(key) for inner in objects for key in REASON_KEYS)
        said = [mention for inner in objects for mention in _fields(inner, span, wants_score, inner is item, own)]
        found += _without_works_answer(said) + doubtful_mentions(item.doubts)
    if found and quotes_work(text[: span.start]):
        return [replace(mention, voice="doubtful") for mention in found]
    return found


def doubtful_mentions(pairs: Sequence[tuple[str, str]]) -> list[Mention]:
    keyed = [(answer_key(name), word) for name, word in pairs]
    return [Mention(word, KEYS[key], "doubtful", key) for key, word in keyed if key and KEYS[key] < Rank.ANSWER]


def stands_alone(text: str, span: Span) -> bool:
    """Tell whether a document opens or closes the reply on lines of its own, as a quotation seldom does."""
    if opens_reply(text, span.start):
        return _LINE_END.match(text, span.end) is not None
    return _TAIL.fullmatch(text, span.end) is not None and text[: span.start].rstrip(" \t").endswith("\n")


def spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _wraps(name: str) -> bool:
    return answer_key(name) not in (None, *CORRECT_KEYS) or name.strip().casefold() in _WRAPPERS


def _fields(item: Object, span: Span, wants_score: bool, outermost: bool, own: bool) -> list[Mention]:
    tops = [top for key in _TOP_KEYS for top in item.every(key) if isinstance(top, int | float)]
    found = []
    for name, value in item.pairs:
        key = answer_key(name)
        if key is None or isinstance(value, Object | Mended):
            continue
        mention = Mention(spelled(value), KEYS[key], "own" if own else "aside", key)
        # These are what the built-in prompts ask for, so they count wherever sound JSON stands.
        asked_for = outermost and name.strip().casefold() in (("verdict", "score") if wants_score else ("verdict",))
        if asked_for and not span.mended:
            mention = replace(mention, voice="own")
        if asked_for and mention.voice == "own":
            mention = replace(mention, rank=Rank.VERDICT_FIELD if key == "verdict" else Rank.VERDICT)
        elif tops and tops[0] != 1 and is_score(mention.word):
            mention = replace(mention, word=f"{mention.word}/{tops[0]}")
        found.append(mention)
    return found


def _without_works_answer(said: list[Mention]) -> list[Mention]:
    """Leave out an `answer` that stands beside a verdict: it is the one that was judged."""
    graded = [mention for mention in said if mention.rank < Rank.ANSWER]
    if all(mention.key in CORRECT_KEYS for mention in graded):
        return said
    if all(is_score(mention.word) for mention in graded):
        return graded + [mention for mention in said if mention.rank == Rank.ANSWER and not is_score(mention.word)]
    return graded
