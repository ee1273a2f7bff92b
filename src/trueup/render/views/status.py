"""Each pair's state, the reason for it, and its history."""

from trueup.domain.arming import Change
from trueup.domain.reports.status import Pair, StatusReport
from trueup.domain.settings import Settings, looser
from trueup.render.document import Command, Document, Heading, Link, Table, Words, sentence
from trueup.render.numbers import counted
from trueup.render.pictures import Offline, Served


def view(report: StatusReport) -> Document:
    return [block for pair in report.pairs for block in pair_blocks(pair)]


def _badge(pair: Pair) -> Words:
    if pair.armed:
        return Words("ARMED", "good")
    return Words("DISARMED", "bad") if pair.arming else Words("UNARMED", "unsure")


def pair_blocks(pair: Pair, badge: Words | None = None) -> Document:
    title = " · ".join(filter(None, (pair.stage, pair.rubric, pair.judge)))
    blocks: Document = [Heading(title, badge or _badge(pair)), Words(sentence(pair.reason))]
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


def _reason(change: Change) -> str:
    return "it matches what was measured again" if change.event == "restored" else change.reason or ""


def _concessions(pair: Pair) -> list[str]:
    if not pair.armed or (arming := pair.arming) is None:
        return []
    usual = Settings().bars
    lines = [f"Waived {name}: {check.note}" for name, check in arming.checks.items() if check.state == "waived"]
    if lowered := [name for name, bar in arming.bars.items() if looser(name, bar, usual[name])]:
        lines.append(f"Armed under bars looser than the usual ones: {', '.join(lowered)}.")
    return lines
