"""What can go wrong for a reason that the user can mend."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trueup.domain.report import Report

EXIT_BAD_INPUT, EXIT_CUT_SHORT = 2, 4
INTERRUPTED = "interrupted"
"""Why a run stopped, when it was by Ctrl-C or a signal."""


class InputError(ValueError):
    """Bad input or usage. The message names the file, the row and the cause."""


class UnopenedLedgerError(InputError):
    """Whoever named the ledger can mend this, but a caller of the server cannot."""


class StorageError(Exception):
    """The ledger or an output file could not be read or written: a full disk, a lost connection."""


class InterruptedRun(KeyboardInterrupt):
    """An interrupt that arrived during a run, with the report of what had been done."""

    def __init__(self, report: "Report") -> None:
        super().__init__()
        self.report = report


def shown(value: object, limit: int = 60) -> str:
    """A user's value, quoted and short enough for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


def listed(values: Iterable[object], limit: int = 12) -> str:
    items = [str(value) for value in values]
    rest = f" and {len(items) - limit} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + rest


def suggestion(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    close = difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)
    return f" Did you mean {close[0]!r}?" if close else ""
