"""What was recorded about attempts."""

from trueup.domain.reports.base import Report


class AttemptsReport(Report):
    kind: str = "attempts"
    id: str | None = None
    """Set when the command was about one attempt."""
    added: int = 0
    settled: int = 0
    unchanged: int = 0


REPORT = AttemptsReport
