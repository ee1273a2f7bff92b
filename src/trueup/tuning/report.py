"""What the reports of `improve` and `skill` share: the course of one hardening loop."""

from typing import Literal

from pydantic import Field

from trueup.domain.report import Part, Report

Stop = Literal["converged", "cap", "stalled", "overfit", "paused"]


class Diagnosis(Part):
    """The most costly miss of one measurement."""

    miss: str
    item: str
    """The criterion or checklist item that it belongs to."""
    evidence: list[dict[str, str]] = Field(default_factory=list)
    """What an editor needs in order to mend it. Never from the hold-out."""


class Change(Part):
    miss: str
    item: str
    edit: str


class HardeningReport(Report):
    iterations: int = 0
    """The measurements after the first."""
    stop: Stop | None = None
    changes: list[Change] = Field(default_factory=list)
    diagnosis: Diagnosis | None = None
    """What to mend, when the loop waits for the user's edit."""
    diff: str = ""
    applied: bool = False
