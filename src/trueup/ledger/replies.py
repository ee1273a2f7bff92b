"""Replies, saved as they arrive and found again by what was asked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from trueup.domain.digest import digest
from trueup.domain.exchange import Call, Reply
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.judging import replies, subtotals

_FIELDS = [field.name for field in fields(Reply)]
_KEYS_AT_ONCE = 500
# These say more of the moment than of the judge: a server may be mended, or given a larger context.
_ASKED_AGAIN = ("error", "too_long")
_FIND = (
    select(replies.c.key, replies.c.run, *(replies.c[name] for name in _FIELDS))
    .where(replies.c.key.in_(bindparam("keys", expanding=True)), replies.c.finish.not_in(_ASKED_AGAIN))
    .order_by(replies.c.id)
)
_ADD = (
    subtotals.update()
    .where(subtotals.c.run == bindparam("its_run"))
    .where(*(subtotals.c[name].is_not_distinct_from(bindparam(f"its_{name}")) for name in ("month", "judge", "stage")))
    .values({name: subtotals.c[name] + bindparam(f"more_{name}") for name in ("calls", "unpriced_calls", "usd")})
)


class Saved(NamedTuple):
    run: str
    reply: Reply


def key_of(call: Call) -> str:
    return digest(call.backend, call.case, call.request.identity, call.draw.series, call.draw.trial)


def find(ledger: Ledger, keys: Sequence[str]) -> list[Saved | None]:
    """The first reply to each key, among those that can be reused."""
    found: dict[str, Saved] = {}
    with ledger.reading() as connection:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            for key, run, *values in connection.execute(_FIND, {"keys": keys[start : start + _KEYS_AT_ONCE]}):
                found.setdefault(key, Saved(run, Reply(*values)))
    return [found.get(key) for key in keys]


def row(key: str, run: str, judge: str, stage: str | None, reply: Reply) -> dict[str, Any]:
    values = {name: getattr(reply, name) for name in _FIELDS}
    return {"key": key, "run": run, "time": now(), "judge": judge, "stage": stage, **values}


def save(ledger: Ledger, rows: list[dict[str, Any]]) -> None:
    with ledger.writing() as connection:
        add(connection, rows)


def add(connection: Connection, rows: list[dict[str, Any]]) -> None:
    connection.execute(replies.insert(), rows)
    _add_up(connection, rows)


def _add_up(connection: Connection, rows: list[dict[str, Any]]) -> None:
    prices: dict[tuple[str, str, str, str | None], list[float | None]] = defaultdict(list)
    for its in rows:
        prices[its["time"][:7], its["run"], its["judge"], its["stage"]].append(its["usd"])
    for (month, run, judge, stage), usd in prices.items():
        which = {"its_month": month, "its_run": run, "its_judge": judge, "its_stage": stage}
        sums = {"calls": len(usd), "unpriced_calls": usd.count(None), "usd": sum(filter(None, usd), 0.0)}
        if not connection.execute(_ADD, which | {f"more_{name}": value for name, value in sums.items()}).rowcount:
            connection.execute(subtotals.insert(), {"month": month, "run": run, "judge": judge, "stage": stage, **sums})
