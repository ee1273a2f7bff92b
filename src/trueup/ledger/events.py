"""Things that happened and that later runs must know of, in order."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import select

from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.judging import events


class Event(NamedTuple):
    time: str
    subject: str
    data: dict[str, Any]


def record(ledger: Ledger, kind: str, subject: str, data: Mapping[str, Any]) -> None:
    with ledger.writing() as connection:
        connection.execute(events.insert(), {"time": now(), "kind": kind, "subject": subject, "data": json.dumps(data)})


def history(ledger: Ledger, kind: str, subject: str | None = None) -> list[Event]:
    query = select(events.c.time, events.c.subject, events.c.data).where(events.c.kind == kind)
    if subject is not None:
        query = query.where(events.c.subject == subject)
    with ledger.reading() as connection:
        return [
            Event(time, about, json.loads(data))
            for time, about, data in connection.execute(query.order_by(events.c.id))
        ]
