"""What ends every report: its notes, how it read its files, what it spent, and whether it was cut short."""

from trueup.domain.reports.base import Report
from trueup.render.document import Document, Words
from trueup.render.numbers import counted, money
from trueup.render.reading import reading_blocks, unread_blocks


def footer(report: Report) -> Document:
    blocks: Document = [Words(note) for note in report.notes]
    blocks += unread_blocks(report.unread) + reading_blocks(report.read)
    if report.stopped:
        blocks.append(Words(f"Cut short: {report.stopped.rstrip('.')}. The same command resumes it.", "bad"))
    spend = report.spend
    parts = [f"run {report.run}"] if report.run else []
    if spend.calls or spend.reused:
        parts += [counted(spend.calls, "call"), money(spend.usd)]
    if spend.reused:
        parts.append(f"reused {counted(spend.reused, 'reply', 'replies')} from the ledger")
    return [*blocks, Words(" · ".join(parts), "quiet")] if parts else blocks
