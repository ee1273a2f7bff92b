"""Where the money went."""

from pydantic import Field

from trueup.domain.reports.base import Part, Report

RUNS_SHOWN = 10


class Share(Part):
    """The calls of one month, run, stage or judge."""

    name: str | None = None
    calls: int = 0
    usd: float | None = 0.0
    """None when the price of any call is unknown."""
    priced_usd: float = 0.0
    unpriced_calls: int = 0


class RunShare(Share):
    kind: str


class Allowance(Part):
    """The monthly limit, and where the current month stands against it."""

    usd: float
    spent: float
    set_aside: float
    """The worst case of calls in flight, and of calls that ended without saying what they cost."""
    left: float


class SpendingReport(Report):
    kind: str = "spending"
    month: str | None = None
    """What the total, the runs, the stages and the judges cover. None for all time."""
    limit: Allowance | None = None
    total: Share = Field(default_factory=Share)
    months: list[Share] = Field(default_factory=list)
    stages: list[Share] = Field(default_factory=list)
    judges: list[Share] = Field(default_factory=list)
    runs: list[RunShare] = Field(default_factory=list)
    """The dearest first: all of them, or the first `RUNS_SHOWN`."""
    run_count: int = 0


REPORT = SpendingReport
