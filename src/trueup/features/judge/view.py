"""Graded cases."""

from trueup.domain.judgment import CAUSES
from trueup.features.judge.report import VerdictReport
from trueup.render.blocks import Cell, Document, Heading, Table, Words

_TONES = {"pass": Words("pass", "good"), "fail": Words("fail", "bad")}
_MOST_ROWS = 50


def verdicts_view(report: VerdictReport) -> Document:
    counts = report.counts | ({"without a verdict": report.no_verdict} if report.no_verdict else {})
    blocks: Document = [Heading(" · ".join(f"{count:,} {name}" for name, count in counts.items()) or "No verdicts")]
    if report.out:
        return [*blocks, Words(f"Wrote {report.out}.")]
    rows = report.verdicts[:_MOST_ROWS]
    keys = [key for key in ("judge", "variant", "trial", "order") if len({row.get(key) for row in rows}) > 1]
    table: list[list[Cell]] = [
        [
            *(str(row[key]) for key in ("id", *keys)),
            _TONES.get(row["verdict"]) or row["verdict"] or Words(CAUSES[row["cause"]], "unsure"),
            row.get("reason") or "",
        ]
        for row in rows
    ]
    if table:
        blocks.append(Table(table, ("id", *keys, "verdict", "reason")))
    if len(report.verdicts) > _MOST_ROWS:
        blocks.append(
            Words(f"These are the first {_MOST_ROWS}. --out FILE or --json gives them all, at no further cost.")
        )
    return blocks
