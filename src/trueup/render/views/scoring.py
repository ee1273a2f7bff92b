"""A corpus's checks, its runs, and what they armed."""

from trueup.domain.reports.scoring import ScoringReport, ScoringRow
from trueup.render.document import Command, Document, Heading, Table, Words
from trueup.render.numbers import UNKNOWN, counted, money
from trueup.render.views import calibration
from trueup.render.views.status import pair_blocks


def view(report: ScoringReport) -> Document:
    blocks: Document = [Heading(f"Corpus {report.corpus} · {report.name}")]
    if report.description:
        blocks.append(Words(report.description, "quiet"))
    if report.command and not report.runs:
        return [*blocks, Command("It has not been scored", report.command)]
    blocks += calibration.view(report)
    if report.runs:
        header = ("stage", "rubric", "model", "run", "repeat", "status", "spend")
        blocks += [Heading("Runs"), Table([_row(row) for row in report.runs], header)]
    if spend := report.unfinished_spend:
        blocks.append(
            Words(f"Failed and incomplete runs, not counted: {counted(spend.calls, 'call')}, {money(spend.usd)}.")
        )
    return blocks + [block for pair in report.pairs for block in pair_blocks(pair)]


def _row(row: ScoringRow) -> list[str]:
    status = row.status if row.status == "complete" else f"{row.status}: {row.done:,} of {row.total:,}"
    model = ", ".join(row.models) or row.judge
    return [row.stage, row.rubric, model, row.scoring_run, row.repeat_run or UNKNOWN, status, money(row.spend.usd)]
