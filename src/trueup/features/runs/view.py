"""Past runs and their errors as documents."""

import re
from collections.abc import Iterator

from trueup.domain.case import WORK
from trueup.domain.judgment import CAUSES
from trueup.domain.quotes import locate
from trueup.features.runs.report import Disagreement, DisagreementReport, History, HistoryRow, RunList
from trueup.render.blocks import Cell, Document, Heading, Judged, Link, Marked, Table, Verbatim, Words
from trueup.render.charts import check_across
from trueup.render.checks import LOOKS, MARKS, figure
from trueup.render.junit_items import Item, check_items, suite_name
from trueup.render.numbers import UNKNOWN, counted

_QUOTED = re.compile(r"\"([^\"\n]{3,})\"|“([^”\n]{3,})”|`([^`\n]{3,})`|(?<!\w)['‘]([^\n]{3,}?)['’](?!\w)")

Span = tuple[int, int]


def marked_texts(case: Disagreement) -> dict[str, Marked]:
    """Each quote is marked once: in the work if it is there, else in what the work was given."""
    spans: dict[str, list[Span]] = {name: [] for name in sorted(case.shown, key=lambda name: name not in WORK)}
    quotes = [match[match.lastindex or 0].strip(".,;:") for match in _QUOTED.finditer(case.reason or "")]
    for its in case.evidence:
        # The same words may stand twice, and a finding knows which it means.
        placed = case.shown.get("output", "")[its.start : its.end] if its.end else ""
        if placed and its.entry is None and locate(its.quote or placed, placed):
            spans["output"].append((its.start or 0, (its.start or 0) + len(placed)))
        elif its.quote:
            quotes.append(its.quote)
    for quote in quotes:
        for name, found in spans.items():
            if span := locate(quote, case.shown[name]):
                found.append(span)
                break
    return {name: _pieces(text, spans[name]) for name, text in case.shown.items()}


def _pieces(text: str, spans: list[Span]) -> Marked:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [(text[done:start], False), (text[max(start, done) : end], True)]
            done = end
    return [(piece, marked) for piece, marked in (*pieces, (text[done:], False)) if piece]


_MOST_CHARACTERS = 1200


def disagreements_view(report: DisagreementReport) -> Document:
    blocks: Document = [Heading(f"Judge and label differ on {counted(len(report.errors), 'answer')}")]
    several = len({(error.judge, error.rubric) for error in report.errors}) > 1
    return blocks + [block for error in report.errors for block in case_blocks(error, several)]


def case_blocks(case: Disagreement, name_judge: bool = False) -> Document:
    about = (case.id, case.order, *((case.rubric, case.judge) if name_judge else ()))
    texts = case.shown | ({"the judge's reason": case.reason} if case.reason else {})
    findings = [(its.message * (its.message not in (case.reason or "")), its.quote) for its in case.evidence]
    plain = [Verbatim(_shortened(text), name) for name, text in texts.items()]
    return [
        Heading(" · ".join(filter(None, about)), _difference(case)),
        Judged(marked_texts(case), case.reason, [its for its in findings if any(its)], plain=plain),
    ]


def _difference(error: Disagreement) -> Words:
    if error.verdict is None:
        return Words(f"labelled {error.label}, no verdict: {CAUSES[error.cause or 'not_recorded']}", "unsure")
    return Words(f"labelled {error.label}, judged {error.verdict}", "good" if error.verdict == error.label else "bad")


def _shortened(text: str) -> str:
    over = len(text) - _MOST_CHARACTERS
    return text if over <= 0 else f"{text[:_MOST_CHARACTERS]}… ({over:,} more characters in --json)"


_FIGURES = {"detection": "issues found", "spread": "spread", "inflation": "top flawed score", "kappa": "kappa"}
_DRAWN = ("kappa", "false_fail", "detection", "spread")
_RUNS_DRAWN = 16


def history_view(report: History) -> Document:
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


def _by_version(entries: list[HistoryRow]) -> Document:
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


def _outcome(entry: HistoryRow) -> Cell:
    failed = ", ".join(LOOKS[name].title.lower() for name, check in entry.checks.items() if check.state == "fail")
    return Words((entry.status or entry.state) + (f" ({failed})" if failed else ""), MARKS[entry.state].tone)


def run_list_view(report: RunList) -> Document:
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


def history_tests(report: History) -> Iterator[Item]:
    if report.runs:
        yield from check_items(suite_name(report.rubric, report.runs[-1].judge), report.runs[-1].checks)
