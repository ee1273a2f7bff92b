"""Which of a team's own words mean pass, and which mean fail."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from trueup.domain.scale import FAIL, PASS, folded, pass_or_fail

TRUE_WORDS = frozenset({"true", "yes", "1", "y", "t"})
FALSE_WORDS = frozenset({"false", "no", "0", "n", "f"})
LABEL, VERDICT = "label", "verdict"

_BAD = re.compile(
    r"hallucinat\w*|toxic\w*|unsafe|harm(?:s|ful\w*)?|errors?|erroneous|fail(?:s|ed|ing|ures?)?|wrong|bad|flag(?:s|ged)?"
    r"|in(?:correct|valid|accura|consisten|complete|appropriate)\w*|ir(?:relevan)\w*|violat\w*|spam|bug(?:s|gy)?|broken"
    r"|un(?:faithful|grounded|supported|helpful|acceptable)\w*|defect\w*|issues?|problem\w*|mistakes?|flaw\w*|fault\w*"
    r"|refus\w*|reject\w*|rework\w*|jailbr\w*|leak\w*|pii|bias(?:ed)?|offensive|abus\w*|hate\w*|contradict\w*|fake"
    r"|fabricat\w*|misleading|malicious|vulnerab\w*|injection|blocked|escalat\w*|regress\w*|dislike\w*|downvot\w*"
)
_GOOD = re.compile(r"pass(?:es|ed)?|ok|good|correct|safe|valid|faithful|grounded|supported|relevant|helpful|accept\w*")
_STEM = re.compile(
    r"hallucinat|toxic|unsafe|harmful|error|fail|flag|(?:in)?correct|(?:in)?valid|violat|refus|reject|jailbr|leak|spam"
    r"|issue|problem|mistake|defect|contradict|fabricat|injection|wrong|(?<=not)ok|(?<=not)safe"
)
_NEGATIONS = frozenset({"no", "not", "non", "free", "without", "never", "avoids"})


def says_true_is_bad(path: str) -> bool:
    """Tells a name such as `hallucinated`, `not_ok` or `review.toxic.value` from `correct` or `error_free`."""
    for name in reversed(re.split(r"[.\[]", path.casefold())):
        # Names are held in lower case, so `policyViolation` has lost its seam.
        spaced = _STEM.sub(r" \g<0>", re.sub(r"^(?:is|has|contains)(?!sue)(?=[a-z]{2})", " ", name))
        words = re.findall(r"[a-z]+", re.sub(r"(?:free|detected|found|present|score)\b", r" \g<0>", spaced))
        bad, good = (any(pattern.fullmatch(word) for word in words) for pattern in (_BAD, _GOOD))
        if bad or good:
            return bad != good and bad == _NEGATIONS.isdisjoint(words)
    return False


def passing_values(given: Iterable[str], of: str) -> set[str]:
    """Picks the values of `--pass` that hold for labels or for verdicts. `verdict=0` is for the verdicts alone."""
    own, shared = set(), set()
    for text in given:
        scope, equals, value = text.partition("=")
        if not (equals and scope.strip().casefold() in (LABEL, VERDICT)):
            shared.add(folded(text))
        elif scope.strip().casefold() == of:
            own.add(folded(value))
    return own or shared


def meanings(passing: Iterable[str]) -> dict[str, str]:
    """Maps the passing words, and their plain opposites, to pass and fail."""
    named = set(passing)
    words: dict[str, str] = {}
    for alike, opposite in ((TRUE_WORDS, FALSE_WORDS), (FALSE_WORDS, TRUE_WORDS), ({FAIL}, {PASS})):
        if named & alike:
            words |= dict.fromkeys(opposite, FAIL) | dict.fromkeys(alike, PASS)
    return words | dict.fromkeys(named, PASS)


@cache
def opposites_in(prompt: str, passing: frozenset[str]) -> frozenset[str]:
    """Finds the words that a prompt sets against the passing ones, as in `KEEP or DROP`."""
    pairs = re.findall(r"""(?=\b([\w-]+)["'`*]*(?:,? or | ?[/|] ?)["'`*]*([\w-]+))""", prompt.casefold())
    return frozenset(word for pair in pairs if not passing.isdisjoint(pair) for word in pair) - passing


def without_reversals(words: Mapping[str, str]) -> dict[str, str]:
    """Keeps the words that have no usual meaning. To our own prompt, or from a function, true is always a pass."""
    return {word: meaning for word, meaning in words.items() if pass_or_fail(word) is None}
