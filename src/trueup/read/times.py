"""Moments and spans of time as people write them. The ledger's form sorts as text."""

import re
from datetime import UTC, datetime, timedelta

from trueup.domain.errors import InputError, shown
from trueup.domain.scale import number

_UNITS = {"h": "hours", "d": "days", "w": "weeks", "": "days"}
# Seconds since 1970 from 1973 on. Beyond the year 5000 they can only be milliseconds.
_FEWEST_SECONDS, _MOST_SECONDS = 1e8, 1e11


def moment(text: str) -> str:
    """Raises `ValueError`. A time without a zone is in UTC."""
    count = number(text) or 0
    try:
        if count >= _FEWEST_SECONDS:
            return stamp(datetime.fromtimestamp(count / 1000 if count > _MOST_SECONDS else count, UTC))
        found = datetime.fromisoformat(text.strip().upper().removesuffix(" UTC").replace("/", "-"))
        return stamp(found if found.tzinfo else found.replace(tzinfo=UTC))
    except (ValueError, OverflowError, OSError):
        raise ValueError("is not a date with the year first, such as 2026-09-30 or 2026-09-30T14:00Z") from None


def ago(window: str) -> str:
    if not (span := re.fullmatch(r"(\d{1,5})\s*([hdw]?)", window.strip().lower())):
        raise InputError(f"the window {shown(window)}: write hours, days or weeks, such as 36h, 90d or 12w")
    return stamp(datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])}))


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds")
