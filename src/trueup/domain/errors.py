"""What can go wrong for a reason that the user can mend."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the file, the row and the cause."""


def shown(value: object, limit: int = 60) -> str:
    """A user's value, quoted and short enough for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


def listed(values: Iterable[object], limit: int = 12) -> str:
    items = [str(value) for value in values]
    rest = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def suggestion(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
