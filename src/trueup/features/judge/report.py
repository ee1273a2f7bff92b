"""Cases graded by a judge."""

from typing import Annotated, Any

from pydantic import Field

from trueup.domain.redaction import Redacted
from trueup.domain.report import Report

_OF_A_VERDICT = ("id", "judge", "variant", "trial", "order", "verdict", "cause")


def _verdicts_only(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{key: row.get(key) for key in _OF_A_VERDICT} for row in rows]


class VerdictReport(Report):
    kind: str = "verdicts"
    counts: dict[str, int] = Field(default_factory=dict)
    """How often each verdict was given."""
    no_verdict: int = 0
    out: str | None = None
    verdicts: Annotated[list[dict[str, Any]], Redacted(_verdicts_only)] = Field(default_factory=list)
    """Rows of a verdict table."""
