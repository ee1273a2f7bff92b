"""A workspace's members, bars and spending."""

from pydantic import Field

from trueup.domain.access import Kind, Role
from trueup.domain.report import Part, Report


class BarsReport(Report):
    kind: str = "bars"
    loosened: list[str] = Field(default_factory=list)
    """Each way in which they ask less than those approved before."""


class Member(Part):
    name: str
    role: Role
    kind: Kind
    added: str
    added_by: str
    revoked: str | None = None


class MembersReport(Report):
    """It is never saved, since it may hold a token."""

    kind: str = "members"
    members: list[Member] = Field(default_factory=list)
    token: str | None = Field(default=None, repr=False)
    """A token that was just made. It cannot be shown again."""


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
