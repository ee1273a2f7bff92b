"""Marks for the fields of a report that hold case text, or what a model said about a case."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

WITHHELD = "(text withheld)"


@dataclass(frozen=True)
class Redacted:
    """Annotates a field with what stands for its value where anyone who can read a build may see it."""

    replace: Callable[[Any], Any]


MASKED = Redacted(lambda value: [WITHHELD] * len(value) if isinstance(value, list) else WITHHELD)
EMPTIED = Redacted(lambda value: type(value)())
