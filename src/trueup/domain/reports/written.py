"""Files that a command wrote."""

from pydantic import Field

from trueup.domain.reports.base import Report


class Written(Report):
    kind: str = "written"
    files: list[str] = Field(default_factory=list)
    next: str | None = None
    """A command to try now."""


REPORT = Written
