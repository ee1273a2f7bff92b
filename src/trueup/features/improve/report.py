"""What was tried on a rubric, and whether untouched cases confirm a gain."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from trueup.domain.redaction import MASKED
from trueup.domain.report import Check, Part
from trueup.tuning.report import Diagnosis, HardeningReport

ShortfallKind = Literal["no_verdict", "issues_not_found", "control_faults", "inflated_scores", "false_alarms"]
SHORTFALLS: tuple[ShortfallKind, ...] = get_args(ShortfallKind)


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


class TriedChange(Part):
    iteration: int
    edit: Annotated[str, MASKED]
    cases: int
    """How many it was tried on before it was kept or dropped."""
    gain: float | None = None
    """In kappa, on those cases. It is optimistic."""
    kept: bool = False


class SpreadChange(Part):
    before: float
    after: float
    narrowed: Check
    """The share of cases whose three trials moved closer, less the share whose trials moved apart."""


class Draft(Part):
    """A revision that was fitted to all the cases there are. Its counts describe those, and nothing confirms it."""

    cases: int
    issues: int
    before: dict[ShortfallKind, int]
    after: dict[ShortfallKind, int]
    left: list[Diagnosis]
    file: str | None = None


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
    spread: SpreadChange | None = None
    """On the hold-out, where a change was kept for its spread."""
    draft: Draft | None = None
    tried: list[TriedChange] = Field(default_factory=list)

    @property
    def about(self) -> str:
        return f"{self.source} · {self.judge}"
