"""What happens to the work, and why."""

from trueup.domain.reports.gate import GateReport
from trueup.domain.scale import FAIL
from trueup.render.document import Document, Heading, Words


def view(report: GateReport) -> Document:
    blocks: Document = [Heading(f"Attempt {report.attempt} · {report.stage} · {report.rubric}", _badge(report))]
    if report.no_verdict:
        blocks.append(Words(f"No verdict: {report.no_verdict}", "unsure"))
    elif report.stopped_by_checks:
        blocks.append(Words(f"A required check failed. {report.reason}"))
    elif report.verdict:
        explained = report.reason and report.reason.casefold().rstrip(".") != report.verdict
        blocks.append(Words(f"{report.judge} says {report.verdict}" + (f": {report.reason}" if explained else ".")))
    if report.unarmed_because and not report.stopped_by_checks:
        blocks.append(Words(f"The judge only advises: {report.unarmed_because.rstrip('.')}.", "quiet"))
    return blocks + [Words(f"Skipped {name}: {why}", "quiet") for name, why in report.skipped.items()]


def _badge(report: GateReport) -> Words:
    if report.sent_back:
        return Words("SENT BACK", "bad")
    if report.exit_code:
        return Words("NO VERDICT", "unsure")
    if report.decision is None:
        return Words("LET THROUGH", "unsure")
    return Words("LET THROUGH, AGAINST ADVICE", "unsure") if report.decision == FAIL else Words("PASSED", "good")
