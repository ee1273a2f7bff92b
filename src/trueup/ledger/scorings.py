"""Captured corpora, their scoring runs, and how far those have come."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import ColumnElement, func, select

from trueup.domain.arming import ScoringEntry
from trueup.domain.errors import InputError, shown
from trueup.domain.report import Spend
from trueup.ledger.database import Ledger
from trueup.ledger.schema.enforcing import captures, progress, scorings
from trueup.ledger.schema.judging import subtotals

LATEST = "latest"


@dataclass(frozen=True)
class Capture:
    corpus: str
    name: str
    description: str | None
    time: str
    member: str


@dataclass(frozen=True)
class Scoring:
    run: str
    job: str
    """A hash of what is scored and by whom: the same command has the same one."""
    corpus: str
    started: str
    entries: list[ScoringEntry]
    repeat: str | None = None


def add_capture(ledger: Ledger, capture: Capture) -> None:
    with ledger.writing() as connection:
        connection.execute(captures.insert(), asdict(capture))


def all_captures(ledger: Ledger) -> list[Capture]:
    """Newest first."""
    with ledger.reading() as connection:
        rows = connection.execute(select(*list(captures.c)[1:]).order_by(captures.c.number.desc()))
        return [Capture(*row) for row in rows]


def find_capture(ledger: Ledger | None, name: str | None) -> Capture:
    """By its name, its id or the start of that, else the latest."""
    if not (held := all_captures(ledger) if ledger else []):
        raise InputError("no corpus has been captured here yet. Start with: trueup capture --name NAME")
    wanted = LATEST if name is None else name.strip().casefold()
    if named := [capture for capture in held if wanted in (capture.name.casefold(), LATEST)]:
        return named[0]
    found = [capture for capture in held if wanted and capture.corpus.startswith(wanted)]
    if len({capture.corpus for capture in found}) != 1:
        raise InputError(f"{'several corpora start with' if found else 'there is no captured corpus'} {shown(name)}")
    return found[0]


def add_scoring(ledger: Ledger, scoring: Scoring) -> None:
    entries = json.dumps([entry.model_dump(mode="json") for entry in scoring.entries])
    with ledger.writing() as connection:
        connection.execute(scorings.insert(), vars(scoring) | {"entries": entries})


def set_repeat(ledger: Ledger, scoring: str, repeat: str) -> None:
    with ledger.writing() as connection:
        connection.execute(scorings.update().where(scorings.c.run == scoring), {"repeat": repeat})


def newest(ledger: Ledger, *conditions: ColumnElement[bool]) -> list[Scoring]:
    with ledger.reading() as connection:
        rows = connection.execute(select(scorings).where(*conditions).order_by(scorings.c.started.desc())).mappings()
        return [
            Scoring(**{**row, "entries": [ScoringEntry.model_validate(entry) for entry in json.loads(row["entries"])]})
            for row in rows
        ]


def set_progress(ledger: Ledger, run: str, counts: Sequence[tuple[int, int]]) -> None:
    """For each of the run's entries, the judgments made and those needed."""
    rows = [{"run": run, "place": place, "done": done, "total": total} for place, (done, total) in enumerate(counts)]
    with ledger.writing() as connection:
        connection.execute(progress.delete().where(progress.c.run == run))
        connection.execute(progress.insert(), rows)


def progress_of(ledger: Ledger, run: str) -> list[tuple[int, int]]:
    query = select(progress.c.done, progress.c.total).where(progress.c.run == run).order_by(progress.c.place)
    with ledger.reading() as connection:
        return [(done, total) for done, total in connection.execute(query)]


def spend_of(ledger: Ledger, runs: Sequence[str], *conditions: ColumnElement[bool]) -> Spend:
    query = select(*map(func.sum, subtotals.c["calls", "unpriced_calls", "usd"]))
    with ledger.reading() as connection:
        calls, unpriced, usd = connection.execute(query.where(subtotals.c.run.in_(runs), *conditions)).one()
    return Spend(calls=calls or 0, usd=None if unpriced else usd or 0.0)
