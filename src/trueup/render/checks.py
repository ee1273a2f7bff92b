"""Checks as a table: each figure beside its bar, then what to do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from trueup.domain.reports.base import Check, State
from trueup.render.document import Cell, Document, Table, Words, sentence
from trueup.render.numbers import decimal, interval, percent, whole
from trueup.render.pictures import Checks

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
