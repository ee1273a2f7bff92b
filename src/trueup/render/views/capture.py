"""A corpus that was just frozen."""

from trueup.domain.reports.capture import CaptureReport
from trueup.render.document import Command, Document, Heading, Table
from trueup.render.numbers import UNKNOWN, counted, whole


def view(report: CaptureReport) -> Document:
    rows = [
        [pair.stage, pair.rubric or UNKNOWN, whole(pair.accepted), whole(pair.reworked), whole(pair.available)]
        for pair in report.pairs
    ]
    return [
        Heading(f"Corpus {report.corpus} · {report.name} · {counted(report.cases, 'case')}"),
        Table(rows, ("stage", "rubric", "accepted", "reworked", "drawn from")),
        Command("Score it", report.next),
    ]
