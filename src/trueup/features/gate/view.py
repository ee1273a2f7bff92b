"""The gate's reports as documents."""

from collections.abc import Iterator

from trueup.domain.arming import CAPTURE_COMMAND, ArmingEvent
from trueup.domain.report import State
from trueup.domain.scale import FAIL
from trueup.domain.settings import Settings, looser
from trueup.features.calibrate import view as calibration
from trueup.features.calibrate.view import calibration_tests
from trueup.features.gate.report import (
    AttemptsReport,
    AuditQueue,
    CaptureReport,
    CertificateReport,
    GateReport,
    Pair,
    ScoringReport,
    ScoringRow,
    Signal,
    StatusReport,
    WatchedPair,
    WatchReport,
)
from trueup.render.blocks import (
    Cell,
    Command,
    Document,
    Heading,
    Link,
    Offline,
    Served,
    Table,
    Verbatim,
    Words,
    sentence,
)
from trueup.render.junit_items import Item, suite_name
from trueup.render.numbers import UNKNOWN, counted, money, percent, whole


def attempts_view(report: AttemptsReport) -> Document:
    if report.id:
        done = "Recorded" if report.added else "Recorded the outcome of" if report.settled else "Nothing new about"
        return [Words(f"{done} attempt {report.id}.")]
    known = f" {report.unchanged:,} were known already." if report.unchanged else ""
    return [Words(f"Recorded {counted(report.added, 'attempt')} and {counted(report.settled, 'outcome')}.{known}")]


def audit_queue_view(report: AuditQueue) -> Document:
    if not report.attempts:
        return [Words("No attempt waits for an audit.")]
    blocks: Document = [Words(f"{counted(report.waiting, 'attempt')} to audit. Answer the oldest first.")]
    for attempt in report.attempts:
        blocks.append(Heading(f"{attempt.id} · {attempt.stage} · {attempt.time[:10]}"))
        blocks += [Verbatim(text, name) for name, text in attempt.shown.items()]
    return [*blocks, Command("Say whether it is good as it stands", "trueup attempts audit ID accepted|reworked")]


def capture_view(report: CaptureReport) -> Document:
    rows = [
        [pair.stage, pair.rubric or UNKNOWN, whole(pair.accepted), whole(pair.reworked), whole(pair.available)]
        for pair in report.pairs
    ]
    return [
        Heading(f"Corpus {report.corpus} · {report.name} · {counted(report.cases, 'case')}"),
        Table(rows, ("stage", "rubric", "accepted", "reworked", "drawn from")),
        Command("Score it", report.next),
    ]


_MATCHES = {True: Words("MATCHES", "good"), False: Words("DOES NOT MATCH", "bad")}


def certificate_view(report: CertificateReport) -> Document:
    if report.written:
        return [*status_view(report), Words(f"Wrote {report.file}. Commit it.")]
    # Verifying reads no ledger, so it cannot tell whether a pair has been disarmed there.
    return [block for pair in report.pairs for block in pair_blocks(pair, _MATCHES[pair.armed])]


def gate_view(report: GateReport) -> Document:
    blocks: Document = [Heading(f"Attempt {report.attempt} · {report.stage} · {report.rubric}", _gate_badge(report))]
    if report.no_verdict:
        blocks.append(Words(f"No verdict: {report.no_verdict}", "unsure"))
    elif report.stopped_by_checks:
        blocks.append(Words(f"A required check failed. {report.reason}"))
    elif report.verdict:
        explained = report.reason and report.reason.casefold().rstrip(".") != report.verdict
        blocks.append(Words(f"{report.judge} says {report.verdict}" + (f": {report.reason}" if explained else ".")))
    if report.unarmed_because and not report.stopped_by_checks:
        blocks.append(Words(f"The judge only advises: {report.unarmed_because.rstrip('.')}.", "quiet"))
    return blocks + [Words(f"Skipped {name}: {why}", "quiet") for name, why in report.skipped.items()]


def _gate_badge(report: GateReport) -> Words:
    if report.sent_back:
        return Words("SENT BACK", "bad")
    if report.exit_code:
        return Words("NO VERDICT", "unsure")
    if report.decision is None:
        return Words("LET THROUGH", "unsure")
    return Words("LET THROUGH, AGAINST ADVICE", "unsure") if report.decision == FAIL else Words("PASSED", "good")


def scoring_view(report: ScoringReport) -> Document:
    blocks: Document = [Heading(f"Corpus {report.corpus} · {report.name}")]
    if report.description:
        blocks.append(Words(report.description, "quiet"))
    if report.command and not report.runs:
        return [*blocks, Command("It has not been scored", report.command)]
    blocks += calibration.calibration_view(report)
    if report.runs:
        header = ("stage", "rubric", "model", "run", "repeat", "status", "spend")
        blocks += [Heading("Runs"), Table([_scoring_row(row) for row in report.runs], header)]
    if spend := report.unfinished_spend:
        blocks.append(
            Words(f"Failed and incomplete runs, not counted: {counted(spend.calls, 'call')}, {money(spend.usd)}.")
        )
    return blocks + [block for pair in report.pairs for block in pair_blocks(pair)]


def _scoring_row(row: ScoringRow) -> list[str]:
    status = row.status if row.status == "complete" else f"{row.status}: {row.done:,} of {row.total:,}"
    model = ", ".join(row.models) or row.judge
    return [row.stage, row.rubric, model, row.scoring_run, row.repeat_run or UNKNOWN, status, money(row.spend.usd)]


def status_view(report: StatusReport) -> Document:
    return [block for pair in report.pairs for block in pair_blocks(pair)]


def _status_badge(pair: Pair) -> Words:
    if pair.armed:
        return Words("ARMED", "good")
    return Words("DISARMED", "bad") if pair.arming else Words("UNARMED", "unsure")


def pair_blocks(pair: Pair, badge: Words | None = None) -> Document:
    title = " · ".join(filter(None, (pair.stage, pair.rubric, pair.judge)))
    blocks: Document = [Heading(title, badge or _status_badge(pair)), Words(sentence(pair.reason))]
    blocks += [Words(f"· {lack}") for lack in pair.lacks]
    blocks += [Words(line, "unsure") for line in _concessions(pair)]
    if pair.history:
        rows = [[c.time[:16].replace("T", " "), c.event, c.member or "", _reason(c)] for c in pair.history]
        blocks.append(Table(rows, ("time (UTC)", "event", "by", "reason")))
    if pair.open_audits:
        waiting = f"{counted(pair.open_audits, 'attempt')} to audit"
        blocks.append(Served(Link(waiting, address="/label/audit")))
        blocks.append(Offline(plain=[Command(waiting, "trueup attempts audit")]))
    return [*blocks, Command("Next", pair.next)] if pair.next else blocks


def _reason(change: ArmingEvent) -> str:
    return "it matches what was measured again" if change.event == "restored" else change.reason or ""


def _concessions(pair: Pair) -> list[str]:
    if not pair.armed or (arming := pair.arming) is None:
        return []
    usual = Settings().bars
    lines = [f"Waived {name}: {check.note}" for name, check in arming.checks.items() if check.state == "waived"]
    if lowered := [name for name, bar in arming.bars.items() if looser(name, bar, usual[name])]:
        lines.append(f"Armed under bars looser than the usual ones: {', '.join(lowered)}.")
    return lines


_ERRORS = {"false_fail": "false fails", "false_pass": "misses"}
_SOURCES = {"corpus": "on the corpus", "audit": "in audits"}
_USUAL = {"corpus": "at arming", "audit": "allowed"}


def watch_view(report: WatchReport) -> Document:
    blocks: Document = []
    for pair in report.pairs:
        blocks.append(Heading(f"{pair.stage} · {pair.rubric} · {pair.judge}", _watch_badge(pair)))
        if pair.reason:
            blocks.append(Words(sentence(pair.reason)))
        if rows := [_watch_row(signal) for signal in pair.signals if signal.n]:
            blocks.append(Table(rows, ("", "since arming", "answers", "against", "evidence of a rise")))
    if report.state == "fail":
        blocks.append(Command("The gate now only advises. To arm it again, start with", CAPTURE_COMMAND))
    return blocks


def _watch_badge(pair: WatchedPair) -> Words:
    if pair.state == "unmeasured":
        return Words("NOT MEASURED" if pair.armed else "NOT ARMED", "unsure")
    return Words("STILL ARMED", "good") if pair.armed else Words("DISARMED", "bad")


def _watch_row(signal: Signal) -> list[Cell]:
    evidence = f"{signal.evidence:,.1f} (disarms at {whole(signal.needed)})"
    return [
        f"{_ERRORS[signal.error]} {_SOURCES[signal.source]}",
        percent(signal.rate),
        whole(signal.n),
        f"{percent(signal.usual)} {_USUAL[signal.source]}",
        Words(evidence, "bad" if signal.decisive else "plain"),
    ]


def status_tests(report: StatusReport) -> Iterator[Item]:
    for pair in report.pairs:
        state: State = "pass" if pair.armed else "fail" if pair.arming else "unmeasured"
        yield Item(suite_name(pair.stage, pair.rubric), "armed", state, pair.reason)


def watch_tests(report: WatchReport) -> Iterator[Item]:
    for watched in report.pairs:
        message = watched.reason if watched.reason and watched.state == "fail" else ""
        yield Item(suite_name(watched.stage, watched.rubric), "still armed", watched.state, message)


def gate_tests(report: GateReport) -> Iterator[Item]:
    message = f"no verdict: {report.no_verdict}" if report.no_verdict else f"the verdict is {report.verdict}"
    advice = "" if report.armed or report.stopped_by_checks else ", and the judge only advises"
    yield Item(suite_name(report.stage, report.rubric), "gate", report.state, message + advice)


# These two are a status and a calibration, with more fields.
certificate_tests = status_tests
scoring_tests = calibration_tests
