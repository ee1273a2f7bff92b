"""Finds JSON in a model's reply, keeping the repeated keys that a plain parser would hide."""

import json
import re
from collections.abc import Iterator
from typing import Any

_STEP = re.compile(r"""\[(-?\d+)\]|\[["']([^"']*)["']\]|([^.\[\]]+)""")
_OPENING = re.compile(r'\{\s*"|\[\s*\{')
_THINK_CLOSE = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THINK_OPEN = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)

# Each failed attempt may read the rest of the reply, so their number is bounded.
_MOST_FALSE_STARTS = 200


class Object(dict[str, Any]):
    """A JSON object that remembers every pair."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs

    def every(self, key: str) -> list[Any]:
        wanted = key.strip().casefold()
        return [value for name, value in self.pairs if name.strip().casefold() == wanted]


# Models put raw line breaks inside strings, which a strict parser refuses.
_DECODER = json.JSONDecoder(object_pairs_hook=Object, strict=False)


def without_thinking(text: str) -> str:
    """What follows a reasoning model's thoughts. A closing tag quoted inside a JSON value ends nothing."""
    if _THINK_OPEN.match(text):
        closing = _THINK_CLOSE.search(text)
        return text[closing.end() :] if closing else ""
    if not _THINK_CLOSE.search(text):
        return text
    spans = [(start, end) for start, end, _ in _scan(text)]
    for closing in _THINK_CLOSE.finditer(text):
        if not any(start <= closing.start() < end for start, end in spans):
            return text[closing.end() :]
    return text


def documents(text: str) -> list[Any]:
    """The outermost JSON objects and lists of objects, wherever they stand in prose or code fences."""
    return [value for _, _, value in _scan(text)]


def at_path(document: Any, path: str) -> list[Any]:
    """The values at a path such as `$.findings[0].class`: several where a key is repeated."""
    values = [document]
    for index, quoted, key in _STEP.findall(path.removeprefix("$")):
        values = [found for value in values for found in _step(value, index, quoted or key)]
    return values


def _step(value: Any, index: str, key: str) -> list[Any]:
    if index:
        return [value[int(index)]] if isinstance(value, list) and -len(value) <= int(index) < len(value) else []
    return value.every(key) if isinstance(value, Object) else []


def _scan(text: str) -> Iterator[tuple[int, int, Any]]:
    place = false_starts = 0
    while opening := _OPENING.search(text, place):
        try:
            value, place = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            place, false_starts = opening.start() + 1, false_starts + 1
            if false_starts == _MOST_FALSE_STARTS:
                yield opening.start(), len(text), BROKEN
                return
            yield opening.start(), opening.start(), BROKEN
        else:
            yield opening.start(), place, value


BROKEN = object()
"""Stands among the documents for one that began as JSON and did not parse."""
