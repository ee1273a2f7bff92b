"""A corpus that was just frozen."""

from pydantic import Field

from trueup.domain.reports.base import Part, Report


class Drawn(Part):
    stage: str
    rubric: str | None = None
    accepted: int
    reworked: int
    available: int


class CaptureReport(Report):
    kind: str = "capture"
    corpus: str
    name: str
    description: str | None = None
    since: str | None = None
    cases: int
    pairs: list[Drawn] = Field(default_factory=list)
    next: str = ""
    """The command that scores it."""


REPORT = CaptureReport
