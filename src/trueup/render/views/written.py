"""Files that a command wrote."""

from trueup.domain.reports.written import Written
from trueup.render.document import Command, Document, Words


def view(report: Written) -> Document:
    blocks: Document = [Words(f"Wrote {path}") for path in report.files]
    return [*blocks, Command("Next", report.next)] if report.next else blocks
