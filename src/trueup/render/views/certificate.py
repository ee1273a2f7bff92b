"""A certificate that was written or verified."""

from trueup.domain.reports.certificate import CertificateReport
from trueup.render.document import Document, Words
from trueup.render.views import status


def view(report: CertificateReport) -> Document:
    blocks = status.view(report)
    return [*blocks, Words(f"Wrote {report.file}. Commit it.")] if report.written else blocks
