"""A certificate that was written or verified."""

from trueup.domain.reports.certificate import CertificateReport
from trueup.render.document import Document, Words
from trueup.render.views import status

_MATCHES = {True: Words("MATCHES", "good"), False: Words("DOES NOT MATCH", "bad")}


def view(report: CertificateReport) -> Document:
    if report.written:
        return [*status.view(report), Words(f"Wrote {report.file}. Commit it.")]
    # Verifying reads no ledger, so it cannot tell whether a pair has been disarmed there.
    return [block for pair in report.pairs for block in status.pair_blocks(pair, _MATCHES[pair.armed])]
