"""The work that waits for a person's check."""

from trueup.domain.reports.audit_queue import AuditQueue
from trueup.render.document import Command, Document, Heading, Verbatim, Words
from trueup.render.numbers import counted


def view(report: AuditQueue) -> Document:
    if not report.attempts:
        return [Words("No attempt waits for an audit.")]
    blocks: Document = [Words(f"{counted(report.waiting, 'attempt')} to audit. Answer the oldest first.")]
    for attempt in report.attempts:
        blocks.append(Heading(f"{attempt.id} · {attempt.stage} · {attempt.time[:10]}"))
        blocks += [Verbatim(text, name) for name, text in attempt.shown.items()]
    return [*blocks, Command("Say whether it is good as it stands", "trueup attempts audit ID accepted|reworked")]
