"""Reads the near-JSON that models write: stray backslashes and quotation marks, trailing commas, Python's spelling.

Nothing that is missing is supplied, so an object that was cut off stays broken.
"""

import json
import re
from typing import Any

from trueup.judging.replies.object import Mended, Object, written_pairs

_MOST_DEPTH = 20
_KEY = r"""(?:"[^"\n]{0,200}+"|'[^'\n]{0,200}+')\s*+:"""
_NEXT_KEY = re.compile(_KEY)
_SPACE = re.compile(r"\s*")
_LITERAL = re.compile(r"true|false|null|True|False|None|-?\d{1,30}(?:\.\d+)?(?:[eE][-+]?\d+)?")
_PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}
_SPECIAL = re.compile(r"""\\.|["'{}]""", re.DOTALL)
_AFTER_STRING = {
    "}": re.compile(rf"\s*+(?:,?\s*+\}}|,\s*+{_KEY})"),
    "]": re.compile(r"""\s*+(?:,?\s*+\]|,\s*+["'{\[\d])"""),
}
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\["'\\/bfnrt]""")
# In `\frac` or `\times`, the backslash and the first letter happen to be a JSON escape.
_EATEN_COMMAND = re.compile(
    r"[\f\x08](?=[a-z]{2})"
    r"|\t(?=ext[a-z]{0,2}\{|frac|ilde\{|(?:imes|heta|riangle)(?![a-z]))"
    r"|\r(?=ight(?:arrow|[)\]|\\])|(?:ho|angle|floor|ceil)(?![a-z]))"
    r"|\n(?=(?:eq|abla|otin) )"
)


def with_latex(text: str) -> str:
    """Put back the LaTeX commands that were read as control characters."""
    return _EATEN_COMMAND.sub(lambda match: json.dumps(match[0])[1:-1], text)


class Mender:
    """Reads one value from `place` on, and leaves `place` where it stopped."""

    def __init__(self, text: str, place: int) -> None:
        self.text = text
        self.place = place
        self._doubts: list[tuple[str, str]] = []

    def read(self, closer: str = "}", depth: int = 0) -> Any:
        """Raise `ValueError` where the text cannot be mended."""
        if depth > _MOST_DEPTH:
            raise ValueError("nested too deeply")
        if self._take("{"):
            return self._object(depth + 1)
        if self._take("["):
            return self._list(depth + 1)
        if self.text.startswith(('"', "'"), self.place):
            return self._string(closer)
        word = self._expect(_LITERAL)
        return json.loads(_PYTHON_WORDS.get(word, word))

    def _object(self, depth: int) -> Object:
        pairs = []
        earlier = len(self._doubts)
        while not self._take("}"):
            key = self._expect(_NEXT_KEY).removesuffix(":").rstrip()[1:-1]
            pairs.append((_unescaped(key), self.read("}", depth)))
            self._end_item("}")
        return Object(pairs, self._doubts[earlier:])

    def _list(self, depth: int) -> list[Any]:
        items = []
        while not self._take("]"):
            items.append(self.read("]", depth))
            self._end_item("]")
        return items

    def _string(self, closer: str) -> str:
        """Read up to the first quotation mark that JSON goes on from, and that no inner quotation is waiting for."""
        mark = self.text[self.place]
        start = self.place + 1
        inner_marks = braces = 0
        overclosed = False
        for special in _SPECIAL.finditer(self.text, start):
            self.place = special.end()
            braces += {"{": 1, "}": -1}.get(special[0], 0)
            overclosed = overclosed or braces < 0
            if special[0] != mark:
                continue
            quoting = inner_marks % 2 == 1
            if quoting or not _AFTER_STRING[closer].match(self.text, self.place):
                inner_marks += not self._is_punctuation(special.start(), quoting)
                continue
            written = self.text[start : special.start()]
            if not inner_marks:
                return _unescaped(written)
            if braces or overclosed:
                raise ValueError("the string ends in another object than it began in")
            self._doubts += written_pairs(written)
            return Mended(_unescaped(written))
        self.place = len(self.text)
        raise ValueError("the string never ends")

    def _is_punctuation(self, place: int, quoting: bool) -> bool:
        """Tell an apostrophe or an inch mark, which has no partner, from a quotation mark."""
        before, after = self.text[place - 1], self.text[place + 1 : place + 3]
        if self.text[place] == "'":
            return before.isalnum() and after[:1].isalpha()
        return not quoting and before.isdigit() and after[:1] == " " and after[1:].isalpha()

    def _end_item(self, closer: str) -> None:
        if not self._take(",") and not self.text.startswith(closer, self.place):
            raise ValueError("a comma is missing")

    def _take(self, sign: str) -> bool:
        self._expect(_SPACE)
        found = self.text.startswith(sign, self.place)
        self.place += found
        return found

    def _expect(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.place)
        if match is None:
            raise ValueError("not JSON")
        self.place = match.end()
        return match[0]


def _unescaped(written: str) -> str:
    return _ESCAPE.sub(lambda match: "'" if match[0] == "\\'" else json.loads(f'"{match[0]}"'), written)
