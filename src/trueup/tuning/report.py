"""What the reports of `improve` and `skill` share: the course of one hardening loop."""

from typing import Annotated, Literal

from pydantic import Field

from trueup.domain.redaction import EMPTIED, MASKED
from trueup.domain.report import Part, Report

Stop = Literal["converged", "cap", "stalled", "overfit", "paused"]


class Diagnosis(Part):
    """The most costly miss of one measurement."""

    miss: Annotated[str, MASKED]
    item: str
    """The criterion or checklist item that it belongs to."""
    evidence: Annotated[list[dict[str, str]], EMPTIED] = Field(default_factory=list)
    """What an editor needs in order to mend it. Never from the hold-out."""


class Change(Part):
    miss: Annotated[str, MASKED]
    item: str
    edit: Annotated[str, MASKED]


class HardeningReport(Report):
    iterations: int = 0
    """The measurements after the first."""
    stop: Stop | None = None
    changes: list[Change] = Field(default_factory=list)
    diagnosis: Diagnosis | None = None
    """What to mend, when the loop waits for the user's edit."""
    diff: Annotated[str, EMPTIED] = ""  # A rubric's examples are cases.
    applied: bool = False
