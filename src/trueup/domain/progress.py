"""How far a run has come."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    """The judgments asked for so far. A run that may stop early adds more as it goes."""
    usd: float | None
