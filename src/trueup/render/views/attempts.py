"""What was recorded about attempts."""

from trueup.domain.reports.attempts import AttemptsReport
from trueup.render.document import Document, Words
from trueup.render.numbers import counted


def view(report: AttemptsReport) -> Document:
    if report.id:
        done = "Recorded" if report.added else "Recorded the outcome of" if report.settled else "Nothing new about"
        return [Words(f"{done} attempt {report.id}.")]
    known = f" {report.unchanged:,} were known already." if report.unchanged else ""
    return [Words(f"Recorded {counted(report.added, 'attempt')} and {counted(report.settled, 'outcome')}.{known}")]
