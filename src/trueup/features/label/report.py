"""How far a labelling has come. Its state is `unmeasured` until the labels settle the decision."""

from pydantic import Field

from trueup.domain.report import Check, Part, Report
from trueup.domain.result import Labellers


class KappaPoint(Part):
    """Kappa and its 90% interval after some of the labels."""

    labels: int
    value: float
    low: float
    high: float


class LabellingReport(Report):
    kind: str = "labelling"
    labelling: str | None = None
    name: str = ""
    judge: str = ""
    cases: int = 0
    """Those that can be drawn."""
    labelled: int = 0
    """The cases that count: those drawn before the first one that has no answer."""
    held_out: int = 0
    waiting: int = 0
    """Answered cases that come later in the draw."""
    by_member: dict[str, int] = Field(default_factory=dict)
    checks: dict[str, Check] = Field(default_factory=dict)
    alpha: float | None = None
    deciding_bounds: dict[str, tuple[float, float]] = Field(default_factory=dict)
    trail: list[KappaPoint] = Field(default_factory=list)
    labellers: Labellers | None = None
    out: str | None = None
    calibrate: str | None = None
    """The command that measures the judge on the export."""

    @property
    def about(self) -> str:
        return f"{self.name} · {self.judge}"
