"""Cases graded by a judge."""

from typing import Any

from pydantic import Field

from trueup.domain.report import Report


class VerdictReport(Report):
    kind: str = "verdicts"
    counts: dict[str, int] = Field(default_factory=dict)
    """How often each verdict was given."""
    no_verdict: int = 0
    out: str | None = None
    verdicts: list[dict[str, Any]] = Field(default_factory=list)
    """Rows of a verdict table."""
