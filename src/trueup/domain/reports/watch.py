"""Whether each armed judge still does as well as when it was armed."""

from typing import Literal

from pydantic import Field

from trueup.domain.reports.base import Part, Report, State

Source = Literal["corpus", "audit"]
Error = Literal["false_fail", "false_pass"]


class Signal(Part):
    """One kind of error, as seen in one source since the arming."""

    source: Source
    error: Error
    usual: float
    """For the corpus, the rate at arming. For audits, the highest rate that the arming allows."""
    rate: float | None
    n: int
    recent_rate: float | None
    """Since the likeliest start of a rise."""
    recent_n: int
    evidence: float
    needed: float
    """The evidence that disarms."""

    @property
    def decisive(self) -> bool:
        return self.evidence >= self.needed


class WatchedPair(Part):
    stage: str
    rubric: str
    judge: str
    state: State
    armed: bool
    reason: str | None = None
    """Why it is not armed, or could not be watched."""
    judged: int = 0
    """Cases judged again in this run."""
    no_verdict: int = 0
    signals: list[Signal] = Field(default_factory=list)


class WatchReport(Report):
    kind: str = "watch"
    pairs: list[WatchedPair] = Field(default_factory=list)

    @property
    def about(self) -> str:
        return ", ".join(pair.stage for pair in self.pairs)


REPORT = WatchReport
