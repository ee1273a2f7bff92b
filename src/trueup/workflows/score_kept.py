"""Gives an offline score its run, and so its page."""

import os

from trueup.domain.errors import InputError, StorageError
from trueup.domain.reports.score import ScoreReport
from trueup.workflows.project import Project
from trueup.workflows.run import Limits, Run


def keep(report: ScoreReport) -> None:
    """Only in a ledger that the project already has. The score stands whether or not it is kept."""
    if not (os.environ.get("TRUEUP_DB") or "sqlite").startswith("sqlite"):  # An offline score opens no connection.
        return
    try:
        with Project() as project:
            if project.ledger_if_any:
                with Run(project, report.kind, report.about, Limits()) as run:
                    run.finish(report)
    except (InputError, StorageError) as error:
        report.run = None
        report.notes.append(f"Not kept in the ledger: {error}")
