"""The bars that a person approved."""

from trueup.domain.reports.bars import BarsReport
from trueup.render.document import Document, Heading, Words


def view(report: BarsReport) -> Document:
    changes = [Words(change, "unsure") for change in report.loosened] or [Words("None is looser than before.")]
    return [Heading("Approved the bars in trueup.toml"), *changes]
