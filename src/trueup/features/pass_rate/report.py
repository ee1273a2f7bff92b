"""The share of work that people would pass."""

from pydantic import Field

from trueup.domain.report import Part, Report, State


class Rate(Part):
    value: float
    low: float
    high: float
    n: int


class PassRate(Part):
    judge: str
    rubric: str | None = None
    stage: str | None = None
    state: State
    pass_rate: Rate | None = None
    """Corrected for the judge's errors."""
    judge_rate: Rate | None = None
    """What the judge passes."""
    label_rate: Rate | None = None
    """From the labels alone."""
    no_verdict: int = 0
    next: str | None = None
    """What would make it measurable."""


class PassRateReport(Report):
    kind: str = "pass_rate"
    results: list[PassRate] = Field(default_factory=list)

    @property
    def about(self) -> str:
        return ", ".join(dict.fromkeys(result.judge for result in self.results))
