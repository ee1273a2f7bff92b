"""Where a workspace stands: what the Quality page shows."""

from dataclasses import dataclass, field

from trueup.domain.reports.base import Report, load_report
from trueup.domain.reports.scoring import ScoringReport
from trueup.ledger import runs, scorings
from trueup.ledger.schema import judging
from trueup.workflows.corpus_report import corpus_report
from trueup.workflows.project import Project


@dataclass(frozen=True)
class Overview:
    captures: list[scorings.Capture] = field(default_factory=list)
    """Newest first."""
    capture: scorings.Capture | None = None
    corpus: ScoringReport | None = None
    calibration: Report | None = None
    """The latest, where no corpus has been captured."""


def overview(corpus: str | None = None) -> Overview:
    """Of the corpus with this name or id, else of the latest."""
    with Project() as project:
        ledger = project.ledger_if_any
        if (captures := scorings.all_captures(ledger) if ledger else []) or corpus:
            capture = scorings.find_capture(ledger, corpus)
            return Overview(captures, capture, corpus_report(capture.corpus))
        measured = judging.runs.c.kind == "calibration", judging.runs.c.report.is_not(None)
        latest = runs.newest(ledger, *measured, limit=1) if ledger else []
        return Overview(calibration=load_report(latest[0].report or "") if latest else None)
