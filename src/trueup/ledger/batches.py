"""Which calls are with a provider's batch API, so that no process sends or books them twice."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from trueup.domain.exchange import total_usd
from trueup.ledger import replies, spending
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.workspace import batches

_LONGEST_BATCH = timedelta(hours=24)


class BatchEntry(NamedTuple):
    stage: str | None
    most_usd: float | None


@dataclass(frozen=True)
class Batch:
    tag: str
    backend: str
    judge: str
    run: str
    calls: Mapping[str, BatchEntry]
    """Under the keys of their replies."""
    begun: float
    beat: float
    """When the process that submits it was last known to be alive."""
    provider_id: str | None = None

    @property
    def most_usd(self) -> float | None:
        return total_usd([entry.most_usd for entry in self.calls.values()])


def outstanding(ledger: Ledger, backend: str) -> tuple[list[Batch], int]:
    """The batches that have not been collected, and how many there have ever been, for `begin`."""
    query = select(batches).where(batches.c.backend == backend, batches.c.ended.is_(None)).order_by(batches.c.begun)
    with ledger.reading() as connection:
        ever = _count(connection, backend)
        return [_batch(**row) for row in connection.execute(query).mappings()], ever


def begin(ledger: Ledger, batch: Batch, ever: int) -> bool:
    """Records a batch and sets its worst case aside, unless another process has begun one since `outstanding`."""
    with ledger.writing() as connection:
        if _count(connection, batch.backend) != ever:
            return False
        connection.execute(batches.insert(), vars(batch) | {"calls": json.dumps(batch.calls)})
        if usd := batch.most_usd:
            spending.hold_for(connection, batch.run, batch.tag, usd, now(), _LONGEST_BATCH)
    return True


def touch(ledger: Ledger, tag: str, provider_id: str | None = None) -> None:
    change = {"beat": time.time()} | ({"provider_id": provider_id} if provider_id else {})
    with ledger.writing() as connection:
        connection.execute(batches.update().where(batches.c.tag == tag), change)


def end(ledger: Ledger, tag: str, rows: Sequence[dict[str, Any]] = (), unaccounted_usd: float = 0) -> bool:
    """Saves the replies and frees the money set aside, all at once. False if another process already has."""
    with ledger.writing() as connection:
        closing = batches.update().where(batches.c.tag == tag, batches.c.ended.is_(None))
        if not connection.execute(closing, {"ended": now(), "calls": "{}"}).rowcount:
            return False
        if rows:
            replies.add(connection, list(rows))
        spending.release(connection, [tag])
        if unaccounted_usd:
            spending.hold_for(connection, rows[0]["run"], tag, unaccounted_usd, now(), timedelta())
    return True


def _count(connection: Connection, backend: str) -> int:
    return connection.scalar(select(func.count()).where(batches.c.backend == backend)) or 0


def _batch(calls: str, ended: None, **columns: Any) -> Batch:
    return Batch(calls={key: BatchEntry(*entry) for key, entry in json.loads(calls).items()}, **columns)
