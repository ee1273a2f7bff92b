"""Each pair's state, the reason for it, and its history."""

from trueup.domain.arming import Change
from trueup.domain.reports.status import Pair, StatusReport
from trueup.domain.settings import Settings, looser
from trueup.render.document import Command, Document, Heading, Table, Words
from trueup.render.numbers import counted


def view(report: StatusReport) -> Document:
    return [block for pair in report.pairs for block in pair_blocks(pair)]


def badge_of(pair: Pair) -> Words:
    if pair.armed:
        return Words("ARMED", "good")
    return Words("DISARMED", "bad") if pair.arming else Words("UNARMED", "unsure")


def pair_blocks(pair: Pair, badge: Words | None = None) -> Document:
    title = " · ".join(filter(None, (pair.stage, pair.rubric, pair.judge)))
    blocks: Document = [Heading(title, badge or badge_of(pair)), Words(_sentence(pair.reason))]
    blocks += [Words(f"· {lack}") for lack in pair.lacks]
    blocks += [Words(line, "unsure") for line in concessions(pair)]
    if pair.history:
        rows = [[c.time[:16].replace("T", " "), c.event, c.member or "", reason_for(c)] for c in pair.history]
        blocks.append(Table(rows, ("time (UTC)", "event", "by", "reason")))
    if pair.open_audits:
        blocks.append(Command(f"{counted(pair.open_audits, 'attempt')} to audit", "trueup attempts audit"))
    return [*blocks, Command("Next", pair.next)] if pair.next else blocks


def reason_for(change: Change) -> str:
    return "it matches what was measured again" if change.event == "restored" else change.reason or ""


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}."


def concessions(pair: Pair) -> list[str]:
    if not pair.armed or (arming := pair.arming) is None:
        return []
    usual = Settings().bars
    lines = [f"Waived {name}: {check.note}" for name, check in arming.checks.items() if check.state == "waived"]
    if lowered := [name for name, bar in arming.bars.items() if looser(name, bar, usual[name])]:
        lines.append(f"Armed under bars looser than the usual ones: {', '.join(lowered)}.")
    return lines
