"""What a run would cost, before any call is made."""

from typing import Any

from pydantic import Field

from trueup.domain.reports.base import Part, Report


class FirstRequest(Part):
    """Exactly as the judge will get it."""

    case: str
    messages: list[dict[str, str]]
    reply_schema: dict[str, Any] | None = None


class Cost(Part):
    """For a run that does not stop early."""

    judge: str
    calls: int = 0
    if_split: int = 0
    """Those of the calls that a cascade makes only where its first judges differ. The prices count them all."""
    reused: int = 0
    usd: float | None = 0.0
    most_usd: float | None = 0.0
    """If every reply used all the tokens that it may."""
    request: FirstRequest | None = None


class CostReport(Report):
    kind: str = "cost"
    estimates: list[Cost] = Field(default_factory=list)


REPORT = CostReport
