"""What was spent, the monthly limit, and the money set aside under it."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, desc, func, select

from trueup.ledger import events
from trueup.ledger.database import Ledger
from trueup.ledger.schema.judging import replies, runs, subtotals
from trueup.ledger.schema.workspace import holds, tallies

_LIMIT_EVENT = "monthly_limit"
_AWAITED = timedelta(seconds=20)
"""How long others wait for a held call to end. After that its process may be dead; the hold still counts."""
_LONGEST_CALL = timedelta(hours=1)
_SUMS = [func.sum(column).label(column.name) for column in subtotals.c["calls", "unpriced_calls", "usd"]]


class Held(NamedTuple):
    usd: float
    awaited_usd: float
    """The part of it for calls that are likely to end soon."""


class Line(NamedTuple):
    month: str
    judge: str
    stage: str | None
    calls: int
    unpriced_calls: int
    usd: float


class RunLine(NamedTuple):
    kind: str
    run: str
    calls: int
    unpriced_calls: int
    usd: float


def monthly_limit(ledger: Ledger) -> float | None:
    changes = events.history(ledger, _LIMIT_EVENT)
    usd: float | None = changes[-1].data["usd"] if changes else None
    return usd


def set_monthly_limit(ledger: Ledger, usd: float | None, by: str) -> None:
    events.record(ledger, _LIMIT_EVENT, "", {"usd": usd, "by": by})


def tally(connection: Connection, month: str) -> float:
    """The priced replies of a month, such as `2027-01`. It needs a writing transaction."""
    this_month = tallies.c.month == month
    known = connection.execute(select(tallies.c.last_reply, tallies.c.usd).where(this_month)).first()
    counted, usd = (int(known.last_reply), float(known.usd)) if known else (0, 0.0)
    last = connection.scalar(select(func.max(replies.c.id))) or 0
    if last > counted:
        since = select(func.sum(replies.c.usd)).where(replies.c.id > counted, replies.c.time.startswith(month))
        usd += connection.scalar(since) or 0
        change = tallies.update().where(this_month) if known else tallies.insert()
        connection.execute(change.values(month=month, last_reply=last, usd=usd))
    return usd


def held(connection: Connection, now: str, own: Collection[str] = ()) -> Held:
    """The holds that count in the month of `now`. Those in `own` are known to be in flight."""
    # A call sent in the last minutes of one month may be paid for in the next.
    since = min(now[:7], _shifted(now, -_LONGEST_CALL))
    rows = connection.execute(select(holds.c.id, holds.c.usd, holds.c.awaited_until).where(holds.c.time >= since)).all()
    return Held(sum(r.usd for r in rows), sum(r.usd for r in rows if r.awaited_until > now or r.id in own))


def hold(connection: Connection, run: str, now: str, amounts: Mapping[str, float]) -> None:
    alike = {"run": run, "time": now, "awaited_until": _shifted(now, _AWAITED)}
    connection.execute(holds.insert(), [{"id": key, "usd": usd, **alike} for key, usd in amounts.items()])


def hold_for(connection: Connection, run: str, key: str, usd: float, now: str, lasting: timedelta) -> None:
    """Nobody waits for it. It is dated at its end, so that it also counts in a month that begins meanwhile."""
    connection.execute(
        holds.insert(), {"id": key, "run": run, "usd": usd, "time": _shifted(now, lasting), "awaited_until": now}
    )


def release(connection: Connection, keys: Collection[str]) -> None:
    connection.execute(holds.delete().where(holds.c.id.in_(keys)))


def keep(connection: Connection, keys: Collection[str], now: str) -> None:
    """For calls that ended without saying what they cost."""
    connection.execute(holds.update().where(holds.c.id.in_(keys)).values(awaited_until=now))


def lines(ledger: Ledger) -> list[Line]:
    """Every call ever made, gathered by month, judge and stage; the newest month first."""
    month, *names = subtotals.c["month", "judge", "stage"]
    query = select(month, *names, *_SUMS).group_by(month, *names)
    with ledger.reading() as connection:
        return [Line(*row) for row in connection.execute(query.order_by(month.desc(), func.min(subtotals.c.id)))]


def dearest_runs(ledger: Ledger, month: str | None, most: int | None) -> tuple[list[RunLine], int]:
    """Also gives the number of all runs that made calls. Of equally dear runs, the last to pay comes first."""
    within = [] if month is None else [subtotals.c.month == month]
    # The last digits of a sum depend on how its calls happened to be saved together, and must not break a tie.
    cost = func.round(func.sum(subtotals.c.usd) * 1e9).label("nanodollars")
    sums = select(subtotals.c.run, *_SUMS, cost, func.max(subtotals.c.id).label("last")).where(*within)
    kept = sums.group_by(subtotals.c.run).order_by(cost.desc(), desc("last")).limit(most).subquery()
    query = select(runs.c.kind, *kept.c["run", "calls", "unpriced_calls", "usd"]).join(runs, runs.c.id == kept.c.run)
    query = query.order_by(kept.c.nanodollars.desc(), kept.c.last.desc())
    with ledger.reading() as connection:
        found = [RunLine(*row) for row in connection.execute(query)]
        return found, connection.scalar(select(func.count(subtotals.c.run.distinct())).where(*within)) or 0


def _shifted(time: str, by: timedelta) -> str:
    return (datetime.fromisoformat(time) + by).isoformat(timespec="microseconds")
