"""Whether each judge can be trusted with each rubric."""

from pydantic import Field

from trueup.domain.errors import listed
from trueup.domain.reports.base import Check, Part, Report, State
from trueup.domain.reports.breakdown import Breakdown
from trueup.domain.reports.cheapest import Cheapest
from trueup.domain.reports.grading import Grading, Status
from trueup.domain.reports.labellers import Labellers
from trueup.domain.scale import Kind


class Confusion(Part):
    classes: list[str]
    counts: list[list[int]]
    """A row for each label and a column for each verdict, on the first trial."""


class Result(Part):
    judge: str
    rubric: str | None = None
    stage: str | None = None
    state: State
    status: Status | None = None
    """Of the rubric, where the cases hold known issues or controls."""
    no_verdict: int = 0
    """Answers of the first trial that hold no verdict."""
    checks: dict[str, Check] = Field(default_factory=dict)
    figures: dict[str, float | None] = Field(default_factory=dict)
    scale: Kind = "binary"
    cases: int = 0
    judged: int = 0
    """The cases that the judge was asked about."""
    partial: bool = False
    """The run stopped before every case had every trial."""
    confusion: Confusion | None = None
    breakdown: Breakdown = Field(default_factory=Breakdown)
    causes: dict[str, int] = Field(default_factory=dict)
    """Why answers hold no verdict, over all trials."""
    rubric_version: str | None = None
    fingerprint: str | None = None
    family: str | None = None
    models: list[str] = Field(default_factory=list)
    """The models that really answered."""
    grading: Grading | None = None
    labellers: Labellers | None = None
    rank: int | None = None
    notes: list[str] = Field(default_factory=list)


class CalibrationReport(Report):
    kind: str = "calibration"
    corpus: str | None = None
    unmatched_verdicts: int = 0
    results: list[Result] = Field(default_factory=list)
    cheapest: list[Cheapest] = Field(default_factory=list)
    """For each stage that has several judges with a price."""

    @property
    def about(self) -> str:
        return listed((" · ".join(filter(None, (r.rubric, r.judge))) for r in self.results), 2)


REPORT = CalibrationReport
