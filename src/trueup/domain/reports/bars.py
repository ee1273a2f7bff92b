"""The bars that a person approved."""

from pydantic import Field

from trueup.domain.reports.base import Report


class BarsReport(Report):
    kind: str = "bars"
    loosened: list[str] = Field(default_factory=list)
    """Each way in which they ask less than those approved before."""


REPORT = BarsReport
