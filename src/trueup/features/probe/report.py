"""Which planted flaws a judge caught, and which dressings fooled it."""

from typing import Annotated

from pydantic import Field

from trueup.domain.redaction import MASKED
from trueup.domain.report import Check, Part, Report


class Survivor(Part):
    """A flaw that cost nothing, or a dressing that gained."""

    id: str
    kind: str
    change: Annotated[str, MASKED]
    before: str
    after: str
    """The verdict or score of the work before the change, and after it."""
    work: Annotated[str, MASKED]


class ProbeReport(Report):
    kind: str = "probe"
    judge: str
    rubric: str | None = None
    untouched: int = 0
    """The good cases that were judged as they stand."""
    untouched_failed: int = 0
    no_verdict: int = 0
    flaws: dict[str, Check] = Field(default_factory=dict)
    """For each kind, the share of twins that did worse than their untouched case."""
    dressings: dict[str, Check] = Field(default_factory=dict)
    """For each kind, the share of twins that did better than the work which they dress up."""
    noise: float | None = None
    """The share of that work which did better when merely judged again."""
    not_planted: list[str] = Field(default_factory=list)
    survivors: list[Survivor] = Field(default_factory=list)
    twins: int = 0
    out: str | None = None

    @property
    def about(self) -> str:
        return " · ".join(filter(None, (self.rubric, self.judge)))
