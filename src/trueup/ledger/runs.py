"""One row for each invocation that measured something."""

import secrets
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import ColumnElement, select

from trueup.domain.errors import InputError, shown
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.judging import runs

Status = Literal["running", "complete", "incomplete", "failed"]
"""A run that was killed stays `running`."""


@dataclass(frozen=True)
class RunRow:
    id: str
    kind: str
    signature: str
    """A hash of what was asked for: the same command has the same one."""
    series: str
    status: Status
    started: str
    finished: str | None = None
    corpus: str | None = None
    judgments: str | None = None
    report: str | None = None


def start(ledger: Ledger, kind: str, signature: str, corpus: str | None, fresh: bool) -> RunRow:
    """A fresh run draws in a series of its own, unless it takes up a fresh run that did not complete."""
    run_id = secrets.token_hex(6)
    with ledger.writing() as connection:
        series = ""
        if fresh:
            same = select(runs.c.status, runs.c.series).where(runs.c.signature == signature, runs.c.series != "")
            last = connection.execute(same.order_by(runs.c.started.desc()).limit(1)).first()
            series = last.series if last and last.status != "complete" else run_id
        run = RunRow(run_id, kind, signature, series, "running", now(), corpus=corpus)
        connection.execute(runs.insert(), asdict(run))
    return run


def reopen(ledger: Ledger, run_id: str) -> RunRow:
    """A complete run stays complete, whatever becomes of the retry."""
    with ledger.writing() as connection:
        still_open = runs.update().where(runs.c.id == run_id, runs.c.status != "complete")
        connection.execute(still_open, {"status": "running", "finished": None})
    return find(ledger, run_id)


def finish(
    ledger: Ledger, run_id: str, status: Status, report: str | None = None, judgments: str | None = None
) -> None:
    with ledger.writing() as connection:
        ending = {"status": status, "finished": now(), "report": report, "judgments": judgments}
        update = runs.update().where(runs.c.id == run_id)
        connection.execute(update if status == "complete" else update.where(runs.c.status != "complete"), ending)


def newest(ledger: Ledger, *conditions: ColumnElement[bool], limit: int | None = None) -> list[RunRow]:
    return list(each_newest(ledger, *conditions, limit=limit))


def each_newest(ledger: Ledger, *conditions: ColumnElement[bool], limit: int | None = None) -> Iterator[RunRow]:
    """One at a time, since a report may be large."""
    query = select(runs).where(*conditions).order_by(runs.c.started.desc()).limit(limit)
    with ledger.reading() as connection:
        yield from (RunRow(**row) for row in connection.execute(query).mappings())


def find(ledger: Ledger, name: str) -> RunRow:
    """The run with this id, or with an id that starts so."""
    start = name.strip().lower()
    # A whole id is found by the index. A range for a part of one would depend on the server's collation.
    found = newest(ledger, runs.c.id == start) or newest(ledger, runs.c.id.startswith(start, autoescape=True), limit=2)
    if len(found) != 1:
        raise InputError(f"{'several runs start with' if found else 'there is no run'} {shown(name)} in the ledger")
    return found[0]
