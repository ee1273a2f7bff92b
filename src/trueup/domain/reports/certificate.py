"""A certificate that was written or verified."""

from trueup.domain.reports.status import StatusReport


class CertificateReport(StatusReport):
    kind: str = "certificate"
    file: str
    written: bool = False


REPORT = CertificateReport
