"""What an armed judge said when it was given its corpus again."""

from collections.abc import Sequence

from trueup.ledger import events
from trueup.ledger.database import Ledger

_EVENT = "rejudged"


def record(ledger: Ledger, arming: str, label: str, start: int, wrong: Sequence[bool | None]) -> None:
    """For each turn from `start` on, whether the verdict on a case of this label was wrong. None for no verdict."""
    if wrong:
        events.record(ledger, _EVENT, f"{arming} {label}", {"start": start, "wrong": wrong})


def so_far(ledger: Ledger, arming: str, label: str) -> list[bool | None]:
    """A turn that two runs took at the same time counts once."""
    wrong: list[bool | None] = []
    for event in events.history(ledger, _EVENT, f"{arming} {label}"):
        wrong += event.data["wrong"][len(wrong) - event.data["start"] :]
    return wrong
