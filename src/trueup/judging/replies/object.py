"""The values that JSON in a reply is read into."""

import re
from collections.abc import Sequence
from typing import Any

REASON_KEYS = (
    "reason",
    "reasoning",
    "explanation",
    "rationale",
    "justification",
    "critique",
    "feedback",
    "analysis",
)

_PAIR = re.compile(r"""["'](\w[\w -]{0,60}+)["']\s*+:\s*+["']?([^"',{}\n]{0,200})""")


class Mended(str):
    """A string with bare quotation marks in it. Its end was inferred, so it may be a reason but never an answer."""


class Object(dict[str, Any]):
    """A JSON object that remembers every pair."""

    def __init__(self, pairs: list[tuple[str, Any]], doubts: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(pairs)
        self.pairs = pairs
        self.doubts = doubts
        """The pairs inside its mended strings. Each may be a quotation, or the judge's own."""

    def every(self, key: str) -> list[Any]:
        return _named(self.pairs, key)

    def answers(self, key: str) -> list[Any]:
        """List the values of a key that holds an answer. A doubtful pair can contradict one, but cannot give one."""
        values = self.every(key)
        if not values or any(isinstance(value, Mended) for value in values):
            return []
        return values + _named(self.doubts, key)


def written_pairs(text: str) -> list[tuple[str, str]]:
    """Find what looks like `"key": value` in text that is not JSON."""
    return [(key, value.strip()) for key, value in _PAIR.findall(text)]


def _named(pairs: Sequence[tuple[str, Any]], key: str) -> list[Any]:
    wanted = key.strip().casefold()
    return [value for name, value in pairs if name.strip().casefold() == wanted]
