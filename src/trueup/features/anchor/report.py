"""Anchors, each worked out again from its own file."""

from pydantic import Field

from trueup.domain.anchor import Live
from trueup.domain.errors import listed
from trueup.domain.report import Part, Report, State


class Rederived(Part):
    measured_on: str | None
    judge: str | None
    rubric_version: str | None
    artifact_hash: str | None
    verdict: str | None
    score: float | None
    derived: float | None
    numerator: float
    denominator: float
    frozen: bool


class AnchorResult(Part):
    name: str
    file: str
    role: str | None
    state: State
    artifact: Live
    readings: list[Rederived]
    faults: list[str]


class AnchorReport(Report):
    kind: str = "anchors"
    anchors: list[AnchorResult] = Field(default_factory=list)

    @property
    def about(self) -> str:
        return listed((anchor.name for anchor in self.anchors), 2)
