"""Moments and spans of time as people write them. The ledger's form sorts as text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import product

from trueup.domain.errors import InputError, shown
from trueup.domain.scale import number

_UNITS = {"h": "hours", "d": "days", "w": "weeks", "": "days"}
# Seconds since 1970 from 1973 on. Beyond the year 5000 they can only be a smaller unit.
_FEWEST_SECONDS, _MOST_SECONDS = 1e8, 1e11
_SPREADSHEET_DAYS, _SPREADSHEET_EPOCH = (30_000, 80_000), datetime(1899, 12, 30, tzinfo=UTC)
_SLASHED = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-](?:\d{4}|\d\d)(?!\d)")
_PLAIN_DATES = (
    *("%Y-%m-%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d %Y", "%B %d %Y"),
)
# 26/12/01 could begin with its year, so a short year is read only after a month and a day.
_DAY_FIRST, _MONTH_FIRST = ("%d-%m-%Y",), ("%m-%d-%Y", "%m-%d-%y")
_AS_IN_MAIL_AND_GIT = ("%a %d %b %Y %H:%M:%S GMT", "%a %d %b %Y %H:%M:%S %z", "%a %b %d %H:%M:%S %Y %z")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def moment(text: str, order: tuple[str, ...] = ()) -> str:
    """Raises `ValueError`. A time without a zone is in UTC. `order` comes from `slashed_order`."""
    count, text = number(text) or 0, text.strip().upper().removesuffix(" UTC").replace("/", "-")
    with suppress(ValueError, OverflowError, OSError):
        if _SPREADSHEET_DAYS[0] < count < _SPREADSHEET_DAYS[1]:
            return stamp(_SPREADSHEET_EPOCH + timedelta(days=count))
        if _FEWEST_SECONDS <= count <= _MOST_SECONDS * 10**9:  # Nanoseconds are the finest unit in use.
            while count > _MOST_SECONDS:
                count /= 1000
            return stamp(datetime.fromtimestamp(count, UTC))
        return _with_zone(datetime.fromisoformat(text))
    order = order or slashed_order([text])
    for form in (*map("".join, product((*order, *_PLAIN_DATES), _CLOCKS)), *_AS_IN_MAIL_AND_GIT):
        with suppress(ValueError):
            return _with_zone(datetime.strptime(text.replace(",", " "), form))
    unsure = _SLASHED.match(text) and not order
    fault = "does not say which is the day and which the month" if unsure else "is not a date that can be read"
    raise ValueError(f"{fault}: write it as 2026-09-30 or 2026-09-30T14:00Z")


def _with_zone(time: datetime) -> str:
    return stamp(time if time.tzinfo else time.replace(tzinfo=UTC))


def slashed_order(texts: Iterable[str]) -> tuple[str, ...]:
    """How dates such as 03/04/2026 are to be read, where a number over 12 among them settles it."""
    pairs = [found.groups() for text in texts if (found := _SLASHED.match(text))]
    day_first, month_first = (any(int(pair[place]) > 12 for pair in pairs) for place in (0, 1))
    return () if day_first == month_first else _DAY_FIRST if day_first else _MONTH_FIRST


def ago(window: str) -> str:
    if not (span := re.fullmatch(r"(\d{1,5})\s*([hdw]?)", window.strip().lower())):
        raise InputError(f"the window {shown(window)}: write hours, days or weeks, such as 36h, 90d or 12w")
    return stamp(datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])}))


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds")
