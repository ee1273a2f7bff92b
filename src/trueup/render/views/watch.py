"""Whether each armed judge still does as well as when it was armed."""

from trueup.domain.arming import CAPTURE_COMMAND
from trueup.domain.reports.watch import Signal, WatchedPair, WatchReport
from trueup.render.document import Cell, Command, Document, Heading, Table, Words, sentence
from trueup.render.numbers import percent, whole

_ERRORS = {"false_fail": "false fails", "false_pass": "misses"}
_SOURCES = {"corpus": "on the corpus", "audit": "in audits"}
_USUAL = {"corpus": "at arming", "audit": "allowed"}


def view(report: WatchReport) -> Document:
    blocks: Document = []
    for pair in report.pairs:
        blocks.append(Heading(f"{pair.stage} · {pair.rubric} · {pair.judge}", _badge(pair)))
        if pair.reason:
            blocks.append(Words(sentence(pair.reason)))
        if rows := [_row(signal) for signal in pair.signals if signal.n]:
            blocks.append(Table(rows, ("", "since arming", "answers", "against", "evidence of a rise")))
    if report.state == "fail":
        blocks.append(Command("The gate now only advises. To arm it again, start with", CAPTURE_COMMAND))
    return blocks


def _badge(pair: WatchedPair) -> Words:
    if pair.state == "unmeasured":
        return Words("NOT MEASURED" if pair.armed else "NOT ARMED", "unsure")
    return Words("STILL ARMED", "good") if pair.armed else Words("DISARMED", "bad")


def _row(signal: Signal) -> list[Cell]:
    evidence = f"{signal.evidence:,.1f} (disarms at {whole(signal.needed)})"
    return [
        f"{_ERRORS[signal.error]} {_SOURCES[signal.source]}",
        percent(signal.rate),
        whole(signal.n),
        f"{percent(signal.usual)} {_USUAL[signal.source]}",
        Words(evidence, "bad" if signal.decisive else "plain"),
    ]
