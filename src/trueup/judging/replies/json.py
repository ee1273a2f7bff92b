"""Finds JSON in a model's reply, keeping the repeated keys that a plain parser would hide."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from trueup.judging.replies.object import REASON_KEYS, Object
from trueup.judging.replies.repair import Mender

_STEP = re.compile(r"""\[(-?\d+)\]|\[["']([^"']*)["']\]|([^.\[\]]+)""")
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_ANY_OPENING = re.compile(r"""\{\s*+["']|\[\s*+\{""")
_JUDGES_OPENING = re.compile(rf"\{{\s*+'(?:verdict|{'|'.join(REASON_KEYS)})'", re.IGNORECASE)
_LEAD = re.compile(r"\s*(?:```\w*\s*)?")
# After an object, these show that it closed too early, at a brace that its reason quotes.
_MORE_PAIRS = re.compile(r"""["']\s*+,\s*+["']\w++["']\s*+:""")
_SECOND_END = re.compile(r"""["']\s*+\}""")
_THINK_CLOSE = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THINK_OPEN = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)

# Each failed attempt may read the rest of the reply, so their number is bounded.
_MOST_FALSE_STARTS = 200
_MOST_MENDING_PASSES = 3
_LONGEST_LEAD = 200

# Models put raw line breaks inside strings, which a strict parser refuses.
_DECODER = json.JSONDecoder(object_pairs_hook=Object, strict=False)

BROKEN = object()
"""Stands among the documents for one that began as JSON and did not parse."""


@dataclass(frozen=True, slots=True)
class Span:
    """A document and where it stands in the reply."""

    start: int
    end: int
    value: Any
    mended: bool = False


def without_thinking(text: str) -> str:
    """Keep what follows a reasoning model's thoughts. A closing tag quoted inside a JSON value ends nothing."""
    if _THINK_OPEN.match(text):
        closing = _THINK_CLOSE.search(text)
        return text[closing.end() :] if closing else ""
    if not _THINK_CLOSE.search(text):
        return text
    found = spans(text)
    if found and opens_reply(text, found[0].start):
        closes_later = text[found[-1].end :].rstrip().endswith('"}')
        if found[0].value is BROKEN or closes_later:
            return text  # Thoughts do not open as JSON, so the tag is inside a broken object.
    place = 0
    for span in [*found, Span(len(text), len(text), None)]:
        if closing := _THINK_CLOSE.search(text, place, span.start):
            return text[closing.end() :]
        place = span.end
    return text


def documents(text: str) -> list[Any]:
    """List the outermost JSON objects and lists of objects, wherever they stand in prose or code fences."""
    return [span.value for span in _sound_spans(text)]


def mended_documents(text: str) -> list[Any]:
    """List the documents, with those that are nearly JSON."""
    return [span.value for span in spans(text)]


def spans(text: str) -> list[Span]:
    """Locate the documents, with those that are nearly JSON."""
    found: list[Span] = []
    place = attempts = 0
    allowance = _MOST_MENDING_PASSES * len(text)
    while opening := _ANY_OPENING.search(text, place):
        start = opening.start()
        span = _sound(text, start) if _OPENING.match(text, start) else None
        if span is None:
            attempts += 1
            if attempts == _MOST_FALSE_STARTS or allowance < 0:
                return [*found, Span(start, len(text), BROKEN)]
            span, reached = _mended(text, start)
            allowance -= reached - start
        if span and not _goes_on(text, span):
            found.append(span)
            place = span.end
            continue
        # Python that the judge only talks about is prose.
        if _OPENING.match(text, start) or _JUDGES_OPENING.match(text, start) or opens_reply(text, start):
            found.append(Span(start, start, BROKEN))
        place = span.end if span else start + 1
    return found


def opens_reply(text: str, place: int) -> bool:
    """Tell whether only space and a code fence come before `place`."""
    return place < _LONGEST_LEAD and _LEAD.fullmatch(text, 0, place) is not None


def at_path(document: Any, path: str) -> list[Any]:
    """List the values at a path such as `$.findings[0].class`: several where a key is repeated."""
    values = [document]
    for index, quoted, key in _STEP.findall(path.removeprefix("$")):
        values = [found for value in values for found in _step(value, index, quoted or key)]
    return values


def _step(value: Any, index: str, key: str) -> list[Any]:
    if index:
        return [value[int(index)]] if isinstance(value, list) and -len(value) <= int(index) < len(value) else []
    return value.answers(key) if isinstance(value, Object) else []


def _sound_spans(text: str) -> Iterator[Span]:
    place = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OPENING.search(text, place)):
        span = _sound(text, opening.start())
        yield span or Span(opening.start(), opening.start(), BROKEN)
        place = span.end if span else opening.start() + 1
        false_starts += span is None


def _sound(text: str, start: int) -> Span | None:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    return Span(start, end, value)


def _mended(text: str, start: int) -> tuple[Span | None, int]:
    """Mend the document at `start`, and say how far the attempt read."""
    mender = Mender(text, start)
    try:
        value = mender.read()
    except ValueError:
        return None, mender.place
    return Span(start, mender.place, value, mended=True), mender.place


def _goes_on(text: str, span: Span) -> bool:
    following = _ANY_OPENING.search(text, span.end)
    after = text[span.end : following.start() if following else len(text)]
    return bool(_MORE_PAIRS.search(after) or (span.mended and _SECOND_END.search(after)))
