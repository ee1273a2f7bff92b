"""The answers that a judge may give, and how people spell them."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

Kind = Literal["binary", "classes", "ordinal", "pairwise"]

PASS, FAIL = "pass", "fail"
PASS_FAIL_WORDS = {
    **dict.fromkeys(("pass", "passed", "accepted", "yes", "true", "1"), PASS),
    **dict.fromkeys(("fail", "failed", "reworked", "rejected", "no", "false", "0"), FAIL),
}
# These mean pass and fail by themselves, but beside a third word, such as `partly`, they are classes.
_PAIRED_WORDS = {
    **dict.fromkeys(("good", "correct", "right", "y", "t", "accept", "success", "✅", "✓", "✔"), PASS),
    **dict.fromkeys(("bad", "incorrect", "wrong", "n", "f", "reject", "failure", "❌", "✗", "✘"), FAIL),
    **dict.fromkeys(("👍", "thumbsup", "thumbup", "up"), PASS),
    **dict.fromkeys(("👎", "thumbsdown", "thumbdown", "down"), FAIL),
}
# What may stand between the words of `thumbs up`, and what gives an emoji its colour.
_DECORATION = re.compile("[ _:\U0001f3fb-\U0001f3ff\ufe0f]|(?<=[bs])-")
PAIR_WORDS = {
    **dict.fromkeys(("a", "output_a", "response_a", "answer_a", "model_a", "output (a)", "1", "a>b", "a>>b"), "a"),
    **dict.fromkeys(("b", "output_b", "response_b", "answer_b", "model_b", "output (b)", "2", "b>a", "b>>a"), "b"),
    **dict.fromkeys(("tie", "a=b"), "tie"),
}
UNDECIDED = frozenset({"", "n/a", "#n/a", "na", "<na>", "nan", "null", "unsettled"})
BLANKS = UNDECIDED | {"none", "-"}
"""What people and programs write where there is no name or text."""

# "1,234" could be a decimal or a thousand, so a comma is a decimal mark only before other digit counts.
DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,}))")
_SIGNS = str.maketrans("\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH FULL STOP}", "--.")


def number(text: str) -> float | None:
    """The finite number that `text` spells, with a decimal point or comma."""
    text = (text if text.isascii() else text.translate(_SIGNS)).strip()
    try:
        value = float(text.replace(",", ".") if DECIMAL_COMMA.fullmatch(text) else text)
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in text else None


def number_text(value: float) -> str:
    return f"{value:.12g}"


def folded(text: str) -> str:
    """The spelling under which two values match: no case, surrounding space or full stop, and `1.0` as `1`."""
    text = unicodedata.normalize("NFKC", text).strip()
    value = number(text)
    return (text.removesuffix(".") or text).casefold() if value is None else number_text(value)


def pass_or_fail(word: str) -> str | None:
    """Gives the usual meaning of a `folded` word, if it has one."""
    return PASS_FAIL_WORDS.get(word) or _PAIRED_WORDS.get(_DECORATION.sub("", word))


@dataclass(frozen=True, slots=True)
class Scale:
    kind: Kind = "binary"
    classes: tuple[str, ...] = (PASS, FAIL)
    """The allowed answers. Empty where any number, or any class, is allowed."""
    bounds: tuple[float, float] | None = None
    passing: frozenset[str] = frozenset()
    """The classes that let work through, for a scale of classes."""
    pass_at: float | None = None
    """The lowest score that lets work through, for an ordinal scale."""

    def read(self, text: str) -> str | None:
        """The answer in its one spelling, or None when it is off the scale."""
        word = folded(text)
        if self.kind == "binary":
            return pass_or_fail(word)
        if self.kind == "pairwise":
            return side if (side := PAIR_WORDS.get(word)) in self.classes else None
        if self.kind == "ordinal":
            value = number(word)
            low, high = self.bounds or (-math.inf, math.inf)
            return word if value is not None and low <= value <= high else None
        if not self.classes:
            return word or None
        return next((name for name in self.classes if folded(name) == word), None)

    @property
    def can_fail(self) -> bool:
        """Whether an answer on this scale says that work passed or failed."""
        return self.kind == "binary" or bool(self.passing) or self.pass_at is not None

    def passes(self, answer: str) -> bool:
        if self.pass_at is not None:
            return float(answer) >= self.pass_at
        return answer == PASS if self.kind == "binary" else answer in self.passing

    def describe(self) -> str:
        if self.kind != "ordinal":
            return "one of " + ", ".join(self.classes)
        return "a number" + (" from {:g} to {:g}".format(*self.bounds) if self.bounds else "")
