"""A judge's blind spots."""

from collections.abc import Iterator, Mapping
from itertools import groupby

from trueup.domain.report import Check
from trueup.features.probe.report import ProbeReport
from trueup.render.blocks import Cell, Document, Heading, Intervals, Table, Words
from trueup.render.charts import share
from trueup.render.junit_items import Item, check_items, suite_name
from trueup.render.numbers import UNKNOWN, counted, interval, percent

_BADGES = {
    "pass": Words("NO BLIND SPOT FOUND", "good"),
    "fail": Words("BLIND SPOTS", "bad"),
    "unmeasured": Words("NOT ENOUGH EVIDENCE", "unsure"),
}
_STATES = {"pass": Words("pass", "good"), "fail": Words("fail", "bad"), "unmeasured": Words("unmeasured", "unsure")}
_SURVIVORS_OF_A_KIND = 3


def probe_view(report: ProbeReport) -> Document:
    blocks: Document = [
        Heading(report.about, _BADGES[report.state]),
        Words(f"The judge failed {report.untouched_failed} of {counted(report.untouched, 'untouched case')}."),
    ]
    blocks += _drawn("Flaws caught", report.flaws) + _drawn("Dressings that gained", report.dressings)
    if report.flaws:
        blocks.append(_table(report.flaws, "flaw", "caught"))
    if report.dressings:
        blocks.append(_table(report.dressings, "must not gain", "gained"))
    if report.noise:
        blocks.append(Words(f"Judged again with no change, {percent(report.noise)} of the same work gained."))
    if report.not_planted:
        kinds = ", ".join(map(_spoken, report.not_planted))
        blocks.append(Words(f"Not planted, as no case would let the judge see it: {kinds}."))
    if report.survivors:
        by_kind = groupby(report.survivors, key=lambda survivor: survivor.kind)
        shown = [survivor for _, its in by_kind for survivor in list(its)[:_SURVIVORS_OF_A_KIND]]
        rows = [(its.id, f"{its.before} → {its.after}", its.change) for its in shown]
        blocks += [Heading("Survivors"), Table(rows, ("twin", "judged", "change"))]
        if len(shown) < len(report.survivors):
            blocks.append(Words(f"These are {len(shown)} of {len(report.survivors)}. --json lists them all."))
    if report.out:
        blocks.append(Words(f"Wrote {counted(report.twins, 'twin')} to {report.out}."))
    elif report.twins:
        blocks.append(Words("--out FILE saves the twins as cases, at no further cost."))
    return blocks


def _spoken(kind: str) -> str:
    return kind.replace("_", " ")


def _drawn(title: str, checks: Mapping[str, Check]) -> Document:
    rows = [
        share(_spoken(kind), its.value, its.low, its.high, line=its.bar, tone=_STATES[its.state].tone)
        for kind, its in checks.items()
        if its.value is not None
    ]
    return [Intervals(title, "", rows)] if rows else []


def _table(checks: Mapping[str, Check], noun: str, verb: str) -> Table:
    rows: list[list[Cell]] = [
        [
            _spoken(kind),
            _STATES[its.state],
            UNKNOWN if its.value is None or not its.n else f"{round(its.value * its.n)} of {its.n}",
            f"{percent(its.value)} {interval(its.low, its.high, percent)}",
            its.next or "",
        ]
        for kind, its in checks.items()
    ]
    return Table(rows, (noun, "", verb, "", ""))


def probe_tests(report: ProbeReport) -> Iterator[Item]:
    yield from check_items(suite_name(report.about, "flaws"), report.flaws)
    yield from check_items(suite_name(report.about, "dressings"), report.dressings)
