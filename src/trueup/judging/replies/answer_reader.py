"""From one answer, as a judge spelled it, to a verdict."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from trueup.domain.rubric import Parse
from trueup.domain.scale import FAIL, PASS, Scale, folded, number

FRACTION = r"(\d{1,9}(?:[.,]\d{1,9})?)\*{0,2} ?\(?(?:/|out of) ?(\d{1,9}(?:\.\d{1,9})?)\)?"
_FRACTION = re.compile(FRACTION, re.IGNORECASE)
_NAMED_SIDE = re.compile(r"(?:assistant|response|output|answer|model)[ _]\(?([ab])\)?")
_COMPARISONS = {"a>b": "a", "a>>b": "a", "b>a": "b", "b>>a": "b", "a=b": "tie"}


def is_score(word: str) -> bool:
    return number(word) is not None or _FRACTION.fullmatch(word.strip()) is not None


class Literally(str):
    """An answer whose key fixes its meaning, as `passed` does for `true`. A team's words cannot reverse it."""


@dataclass(frozen=True, slots=True)
class AnswerReader:
    scale: Scale
    parse: Parse | None = None
    words: Mapping[str, str | None] | None = None
    """What folded answers mean on a pass/fail scale, ahead of their usual meaning. None is no verdict."""

    @property
    def threshold(self) -> float | None:
        return self.parse.threshold if self.parse else None

    @property
    def wants_score(self) -> bool:
        if self.parse and self.parse.map:
            return all(map(is_score, self.parse.map))
        return self.scale.kind == "ordinal" or self.threshold is not None

    @property
    def takes_any_word(self) -> bool:
        return self.scale.kind == "classes" and not self.scale.classes and not (self.parse and self.parse.map)

    def verdict(self, word: str) -> str | None:
        if self.threshold is not None:
            value = self.score(word)
            low, high = self.scale.bounds or (-math.inf, math.inf)
            if value is None or not low <= value <= high:
                return None
            return PASS if value >= self.threshold else FAIL
        spelling = folded(word)
        if self.parse and self.parse.map:
            mapped = next((to for key, to in self.parse.map.items() if folded(key) == spelling), None)
            return None if mapped is None else self.scale.read(mapped)
        if self.scale.kind == "binary" and self.words and spelling in self.words:
            return (self.scale.read(word) if isinstance(word, Literally) else None) or self.words[spelling]
        if self.scale.kind == "pairwise":
            side = _NAMED_SIDE.fullmatch(spelling)
            return self.scale.read(side[1] if side else _COMPARISONS.get(spelling.replace(" ", ""), word))
        if self.scale.kind == "ordinal":
            return self.scale.read(self._points(word))
        return self.scale.read(word)

    def score(self, word: str) -> float | None:
        return number(self._points(word))

    def _points(self, word: str) -> str:
        """Take the 8 of `8/10`, if 10 is the top of the scale."""
        fraction = _FRACTION.fullmatch(word.strip())
        if fraction is None:
            return word
        points, top = number(fraction[1]), float(fraction[2])
        if self.scale.bounds:
            fits = top == self.scale.bounds[1]
        else:
            # A threshold of 0.7 or of 70 was not meant for marks out of 10.
            fits = self.threshold is None or top / 5 < self.threshold <= top
        return fraction[1] if fits and points is not None and points <= top else word
