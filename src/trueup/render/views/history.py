"""A rubric's runs, oldest first, and where it stands now."""

from trueup.domain.reports.history import Entry, History
from trueup.render.checks import LOOKS, MARKS, figure
from trueup.render.document import Cell, Document, Heading, Table, Words
from trueup.render.numbers import UNKNOWN, counted

_FIGURES = {"detection": "issues found", "spread": "spread", "inflation": "top flawed score", "kappa": "kappa"}


def view(report: History) -> Document:
    shown = {name: title for name, title in _FIGURES.items() if any(name in entry.checks for entry in report.runs)}
    rows = [
        [
            entry.time[:16].replace("T", " "),
            entry.run,
            entry.version or UNKNOWN,
            entry.judge,
            *(figure(name, entry.checks[name]) if name in entry.checks else UNKNOWN for name in shown),
            _outcome(entry),
        ]
        for entry in report.runs
    ]
    badge = Words(report.status.upper(), "unsure" if report.status == "uncalibrated" else "good")
    blocks: Document = [
        Heading(f"{report.rubric} · version {report.version or UNKNOWN} · {counted(len(rows), 'run')}", badge),
        Table(rows, ("time (UTC)", "run", "version", "judge", *shown.values(), "outcome")),
    ]
    if report.status != "uncalibrated":
        commit = f"in commit {report.commit[:12]}" if report.commit else "and is not committed yet"
        blocks.append(Words(f"This version was calibrated by run {report.calibrated_by}, {commit}."))
    return [*blocks, Words(f"Wrote {report.file}.")] if report.file else blocks


def _outcome(entry: Entry) -> Cell:
    failed = ", ".join(LOOKS[name].title.lower() for name, check in entry.checks.items() if check.state == "fail")
    return Words((entry.status or entry.state) + (f" ({failed})" if failed else ""), MARKS[entry.state].tone)
