"""Checks as a page shows them: each with a badge, and its interval drawn against its bar."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from trueup.domain.reports.base import Check
from trueup.render.checks import LOOKS, MARKS, bar_of, figure
from trueup.render.document import Words
from trueup.render.numbers import interval, whole
from trueup.render.pictures import Axis, Gauge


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
