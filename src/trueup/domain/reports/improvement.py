"""What was tried on a rubric, and whether untouched cases confirm a gain."""

from pydantic import Field

from trueup.domain.reports.base import Check, Part
from trueup.domain.reports.hardening import HardeningReport


class Figures(Part):
    kappa: float | None = None
    low: float | None = None
    high: float | None = None
    agreement: float | None = None
    false_fail: float | None = None
    false_pass: float | None = None


class BeforeAfter(Part):
    cases: int
    before: Figures
    after: Figures


class Attempt(Part):
    iteration: int
    edit: str
    cases: int
    """How many it was tried on before it was kept or dropped."""
    gain: float | None = None
    """In kappa, on those cases. It is optimistic."""
    kept: bool = False


class ImprovementReport(HardeningReport):
    kind: str = "improvement"
    improved: bool = False
    rubric: str | None = None
    """The file that holds the rubric to use."""
    source: str
    judge: str
    tuning: BeforeAfter | None = None
    holdout: BeforeAfter | None = None
    gain: Check | None = None
    """The change in kappa on the hold-out."""
    tried: list[Attempt] = Field(default_factory=list)

    @property
    def about(self) -> str:
        return f"{self.source} · {self.judge}"


REPORT = ImprovementReport
