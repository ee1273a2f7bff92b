"""The places where a reply names an answer, and the names that it goes by."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal


class Rank(IntEnum):
    """How surely a place holds the verdict, surest first."""

    VERDICT_FIELD = 0
    VERDICT = 1
    DECISION = 2
    GRADE = 3
    ANSWER = 4
    """Just as often the answer of the work under judgment."""
    BARE = 5


Voice = Literal["own", "doubtful", "aside", "unclear"]
"""Only the judge's `own` answer gives a verdict. The others can contradict it.

A `doubtful` pair, in or beside broken JSON, may be the judge's. An `aside` is quoted, or said in passing. An `unclear`
one is a sentence after `Verdict:`. Those two do not count against a JSON object that stands alone.
"""

KEYS = {
    "verdict": Rank.VERDICT,
    **dict.fromkeys(("judgment", "judgement", "decision", "winner", "pass", "passed"), Rank.DECISION),
    **dict.fromkeys(("label", "result", "grade", "score", "rating"), Rank.GRADE),
    **dict.fromkeys(("answer", "choice"), Rank.ANSWER),
}
OPENING = "opening"
"""The key of an answer that starts a sentence, as in `Yes, because`."""
QUALIFIER = r"(?:(?:my|the)[ _-])?(?:(?:final|overall|total)[ _-]?)?"
_KEY = re.compile(rf"{QUALIFIER}({'|'.join(KEYS)})")


@dataclass(frozen=True, slots=True)
class Mention:
    word: str
    rank: Rank
    voice: Voice = "own"
    key: str = ""


def answer_key(name: str) -> str | None:
    """Give `score` for `Overall score` or `finalScore`, and None for `fluency_score`, which rates one aspect."""
    name = name.strip().casefold()
    if name == "overall":
        return "score"
    match = _KEY.fullmatch(name)
    return match[1] if match else None
