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

CORRECT_KEYS = ("correct", "is_correct", "iscorrect", "is correct", "criteria_met", "criteriamet", "criteria met")
"""These hold only a yes or a no, and may be one aspect of several."""
PRAISING_KEYS = ("pass", "passed", *CORRECT_KEYS)
"""Under these, true is good whatever it means in a team's labels."""
KEYS = {
    "verdict": Rank.VERDICT,
    **dict.fromkeys(("judgment", "judgement", "decision", "winner", "pass", "passed"), Rank.DECISION),
    **dict.fromkeys(("label", "result", "grade", "score", "rating", *CORRECT_KEYS), Rank.GRADE),
    **dict.fromkeys(("answer", "choice"), Rank.ANSWER),
}
OPENING = "opening"
"""The key of an answer that starts a sentence, as in `Yes, because`."""
QUALIFIER = r"(?:(?:my|the)[ _-])?(?:(?:final|overall|total)[ _-]?)?"
_KEY = re.compile(rf"{QUALIFIER}({'|'.join(KEYS)})")
_QUOTES_WORK = re.compile(
    r"(?:^|[.!?,] )\W*(?:it|(?:the|this|its) (?:[\w'’]+ ){0,2}"
    r"(?:output|response|answer|reply|work|model|assistant|agent|submission|text|code|log|line))(?: \w+){0,3} "
    r"(?:was|says|said|reads|states|wrote|returns|returned|prints|printed|contains|claims|shows|gave|with)"
    r"(?: this| the following| as follows)?[*_]*:[*_]*\s*(?:```\w*\s*)?\Z",
    re.IGNORECASE | re.MULTILINE,
)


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


def quotes_work(before: str) -> bool:
    """Tell whether what follows this text is the work's, as after `The output ends with:`."""
    return _QUOTES_WORK.search(before[-160:]) is not None
