"""Finds quoted words in the text that they are said to come from."""

import re

_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_COPIED = 8


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote first stands, whatever its letter case, spacing and style of quotation marks."""
    words = quote.translate(_PLAIN_MARKS).split()
    match = re.search(r"\s+".join(map(re.escape, words)), text.translate(_PLAIN_MARKS), re.IGNORECASE)
    return match.span() if match and words else None


def phrases(text: str) -> set[tuple[str, ...]]:
    """Its runs of words that are too long for two texts to share by chance."""
    words = re.findall(r"\w+", text.casefold())
    return {tuple(words[start : start + _COPIED]) for start in range(len(words) - _COPIED + 1)}
