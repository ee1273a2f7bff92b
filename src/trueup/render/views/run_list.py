"""The runs in a ledger."""

from trueup.domain.reports.run_list import RunList
from trueup.render.document import Document, Table, Words


def view(report: RunList) -> Document:
    rows = [
        [
            run.id,
            run.started[:16].replace("T", " "),
            run.kind,
            run.state if run.status == "complete" and run.state else run.status,
            run.about,
        ]
        for run in report.runs
    ]
    return [Table(rows, ("run", "started (UTC)", "kind", "state", "about")) if rows else Words("No runs yet.")]
