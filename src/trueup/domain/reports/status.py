"""Which judges hold authority, and what the others lack."""

from pydantic import Field

from trueup.domain.arming import Arming, Change
from trueup.domain.reports.base import Part, Report


class Pair(Part):
    stage: str
    rubric: str | None = None
    judge: str | None = None
    armed: bool = False
    reason: str
    lacks: list[str] = Field(default_factory=list)
    next: str | None = None
    """A command that brings it closer to being armed."""
    arming: Arming | None = None
    """The latest, whether or not it still holds."""
    open_audits: int = 0
    history: list[Change] = Field(default_factory=list)


class StatusReport(Report):
    kind: str = "status"
    pairs: list[Pair] = Field(default_factory=list)


REPORT = StatusReport
