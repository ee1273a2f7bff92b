"""A rubric's runs, oldest first, and where it stands now."""

from trueup.domain.reports.history import Entry, History
from trueup.render.checks import LOOKS, MARKS, figure
from trueup.render.document import Cell, Document, Heading, Link, Table, Words
from trueup.render.drawings import check_across
from trueup.render.numbers import UNKNOWN, counted

_FIGURES = {"detection": "issues found", "spread": "spread", "inflation": "top flawed score", "kappa": "kappa"}
_DRAWN = ("kappa", "false_fail", "detection", "spread")
_RUNS_DRAWN = 16


def view(report: History) -> Document:
    badge = Words(report.status.upper(), "unsure" if report.status == "uncalibrated" else "good")
    blocks: Document = [
        Heading(f"{report.rubric} · version {report.version or UNKNOWN} · {counted(len(report.runs), 'run')}", badge),
        *run_blocks(report),
    ]
    if report.status != "uncalibrated":
        commit = f"in commit {report.commit[:12]}" if report.commit else "and is not committed yet"
        blocks.append(Words(f"This version was calibrated by run {report.calibrated_by}, {commit}."))
    return [*blocks, Words(f"Wrote {report.file}.")] if report.file else blocks


def run_blocks(report: History) -> Document:
    shown = {name: title for name, title in _FIGURES.items() if any(name in entry.checks for entry in report.runs)}
    rows: list[list[Cell]] = [
        [
            entry.time[:16].replace("T", " "),
            Link(entry.run, address=f"/runs/{entry.run}"),
            entry.version or UNKNOWN,
            entry.judge,
            *(figure(name, entry.checks[name]) if name in entry.checks else UNKNOWN for name in shown),
            _outcome(entry),
        ]
        for entry in report.runs
    ]
    return [
        *_by_version(report.runs),
        Table(rows, ("time (UTC)", "run", "version", "judge", *shown.values(), "outcome")),
    ]


def _by_version(entries: list[Entry]) -> Document:
    """The last run of each version, with each judge's together."""
    last = list({(e.stage, e.judge, e.version or e.run): e for e in entries}.values())[-_RUNS_DRAWN:]
    last.sort(key=lambda entry: (entry.stage or "", entry.judge))
    parts = [part for part in ("stage", "judge") if len({getattr(entry, part) for entry in last}) > 1]
    named = [
        (" · ".join(filter(None, (*(getattr(e, part) for part in parts), e.version or e.time[:10]))), e) for e in last
    ]
    return [
        block
        for check in _DRAWN
        for block in check_across(
            check, f"{LOOKS[check].title}, by version", ((n, e.checks.get(check)) for n, e in named)
        )
    ]


def _outcome(entry: Entry) -> Cell:
    failed = ", ".join(LOOKS[name].title.lower() for name, check in entry.checks.items() if check.state == "fail")
    return Words((entry.status or entry.state) + (f" ({failed})" if failed else ""), MARKS[entry.state].tone)
