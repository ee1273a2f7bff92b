"""Finds quoted words in the text that they are said to come from."""

import re

_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


def locate(quote: str, text: str) -> tuple[int, int] | None:
    """Where the quote first stands, whatever its letter case, spacing and style of quotation marks."""
    words = quote.translate(_PLAIN_MARKS).split()
    match = re.search(r"\s+".join(map(re.escape, words)), text.translate(_PLAIN_MARKS), re.IGNORECASE)
    return match.span() if match and words else None
