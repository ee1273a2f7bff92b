"""One test of a JUnit file. Each feature's view says what counts as a test in its reports."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from trueup.domain.report import Check, State
from trueup.render.numbers import interval


class Item(NamedTuple):
    suite: str
    name: str
    state: State
    message: str = ""


def suite_name(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def check_items(suite: str, checks: Mapping[str, Check]) -> Iterator[Item]:
    for name, check in checks.items():
        figure = f"{_number(check.value)} {interval(check.low, check.high, _number)}".strip()
        limits = [f"{word} {limit:g}" for word, limit in (("target", check.bar), ("floor", check.floor)) if limit]
        measure = ", ".join([figure, *limits]) if figure else ""
        yield Item(suite, name, check.state, ": ".join(filter(None, (measure, check.next or check.note))))


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):zg}"
