"""A case as a fixture: the part that it plays in a comparison, and the answers that it got."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Role = Literal["textbook_positive", "textbook_negative", "negative_control", "boundary", "disagreement_candidate"]

EMPTY_LIST = "(none)"
"""The class of a reply whose list of findings is empty."""

Answers: TypeAlias = tuple[str | None, ...]
"""One arm's class in each trial, or None where the trial gave no verdict."""


@dataclass(frozen=True, slots=True)
class Fixture:
    role: Role | None = None
    expected: tuple[str, ...] = ()
    """Any of these classes is right."""
    intent: str | None = None
    persona: str | None = None
    metric: str | None = None
    """The field of the reply that holds this fixture's class."""
