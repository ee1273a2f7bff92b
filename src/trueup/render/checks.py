"""Checks as a table: each figure beside its bar, then what to do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from trueup.domain.report import Check, State
from trueup.domain.result import Labellers
from trueup.render.blocks import Axis, Cell, Checks, Document, Gauge, Table, Words, sentence
from trueup.render.numbers import counted, decimal, interval, percent, whole

MARKS: Mapping[State, Words] = {
    "pass": Words("✓", "good"),
    "fail": Words("✗", "bad"),
    "unmeasured": Words("?", "unsure"),
    "waived": Words("~", "unsure"),
}


@dataclass(frozen=True)
class Look:
    title: str
    relation: str
    """Stands before the bar."""
    style: Callable[..., str] = decimal


LOOKS = {
    "decided_rows": Look("Decided rows", "at least", whole),
    "kappa": Look("Agreement (kappa)", "at least"),
    "false_fail": Look("False fails", "at most", percent),
    "position_bias": Look("Same in both orders", "at least", percent),
    "self_consistency": Look("Self-consistency", "at least", percent),
    "length_bias": Look("Length bias", "within"),
    "self_preference": Look("Self-preference", "at most"),
    "detection": Look("Known issues found", "at least", percent),
    "coverage": Look("Axes covered", "at least", percent),
    "controls": Look("Gap between controls", "at least"),
    "anchors": Look("Sound anchors", "at least", percent),
    "spread": Look("Spread", "at most"),
    "inflation": Look("Top flawed score", "below"),
}


def check_blocks(checks: Mapping[str, Check]) -> Document:
    rows = [_row(name, check) for name, check in checks.items()]
    blocks: Document = [Table(rows, ("check", "value", "90% interval", "bar"), show_header=False)]
    steps: dict[str, list[str]] = {}
    for name, check in checks.items():
        waived = f"waived: {check.note}" if check.state == "waived" else check.note
        for text in filter(None, (check.next, waived)):
            steps.setdefault(text, []).append(LOOKS[name].title)
    blocks += [Words(sentence(f"{', '.join(titles)}: {text}")) for text, titles in steps.items()]
    return [Checks(checks, plain=blocks)]


def figure(name: str, check: Check) -> str:
    """With as many places as it takes not to look equal to a bar that it misses."""
    style = LOOKS[name].style
    if check.state == "fail" and check.value is not None and style is not whole:
        for places in range(2 if style is decimal else 0, 6):
            if style(check.value, places) != style(check.bar, places):
                return style(check.value, places)
    return style(check.value)


def bar_of(name: str, check: Check) -> str:
    look = LOOKS[name]
    bar = "" if check.bar is None else f"{look.relation} {look.style(check.bar)}"
    if check.floor is not None:
        bar += f", surely {'above' if look.relation == 'at least' else 'below'} {look.style(check.floor)}"
    return bar


def _row(name: str, check: Check) -> list[Cell]:
    look, mark = LOOKS[name], MARKS[check.state]
    return [
        Words(f"{mark.text} {look.title}", mark.tone),
        figure(name, check),
        interval(check.low, check.high, look.style),
        Words(bar_of(name, check), "quiet"),
    ]


@dataclass(frozen=True)
class CheckRow:
    title: str
    badge: Words
    figure: str
    interval: str
    bar: str
    gauge: Gauge | None
    advice: list[str]


def check_rows(checks: Mapping[str, Check]) -> list[CheckRow]:
    """Advice that several checks share is given once."""
    rows: list[CheckRow] = []
    for name, check in checks.items():
        look = LOOKS[name]
        given = {text for row in rows for text in row.advice}
        span = interval(check.low, check.high, look.style)
        bar = bar_of(name, check)
        gauge = gauge_of(name, check, f"{figure(name, check)} {span}, wanted {bar}")
        advice = [text for text in (check.next, check.note) if text and text not in given]
        badge = Words(check.state, MARKS[check.state].tone)
        rows.append(CheckRow(look.title, badge, figure(name, check), span, bar, gauge, advice))
    return rows


def marks_of(check: Check) -> list[float]:
    return [mark for mark in (check.value, check.low, check.high, check.bar, check.floor) if mark is not None]


def gauge_of(name: str, check: Check, caption: str, beside: Sequence[float] = ()) -> Gauge | None:
    """Its axis also has room for the values `beside` it."""
    look = LOOKS[name]
    if check.value is None or check.bar is None or look.style is whole:
        return None
    known = [*marks_of(check), *beside]
    if look.relation == "at least":
        axis = Axis(min(0, *known), max(1, *known))
        wanted = (check.bar, axis.end)
    elif look.relation == "within":
        reach = max(0.5, *map(abs, known))
        axis, wanted = Axis(-reach if min(known) < 0 else 0, reach), (-check.bar, check.bar)
    else:
        axis = Axis(min(0, *known), max(0.5, *(1.1 * value for value in known)))
        wanted = (axis.start, check.bar)
    target = None if look.relation == "within" else check.bar
    return Gauge(axis, check.value, check.low, check.high, caption, target, check.floor, wanted)


def ceiling(labellers: Labellers | None) -> str | None:
    if labellers is None:
        return None
    found = (
        f"Labellers agree with each other {percent(labellers.agreement)} of the time, "
        f"on {counted(labellers.cases, 'case')} with several labels."
    )
    if labellers.kappa is not None:
        kappa = f"{decimal(labellers.kappa)} {interval(labellers.low, labellers.high)}"
        found += f" Their kappa, {kappa}, is about the ceiling for any judge."
    if labellers.left_out:
        found += f" Left out of human_labels, as off the scale: {', '.join(labellers.left_out)}."
    return found
