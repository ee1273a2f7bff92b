"""Attempts, their outcomes, and the audit of those that an armed gate decided."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, Select, bindparam, exists, func, select

from trueup.domain.access import Actor
from trueup.domain.case import SHOWN
from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.enforcing import attempts, outcomes
from trueup.ledger.schema.judging import runs

Source = Literal["import", "settle", "audit"]
Item = TypeVar("Item")

_AT_ONCE = 500


def content_of(fields: Mapping[str, str]) -> str:
    return digest([fields.get(name) for name in SHOWN])


def group_of(fields: Mapping[str, str]) -> str | None:
    """Attempts at one task are not independent."""
    return fields.get("group") or fields.get("task")


@dataclass(frozen=True)
class Attempt:
    id: str
    stage: str
    time: str
    fields: dict[str, str]
    member: str
    rubric: str | None = None
    author: str | None = None
    run: str | None = None
    verdict: str | None = None
    """The gate's: pass or fail."""
    arming: str | None = None
    """The arming under which it was made. Its outcome may then be the gate's own doing."""
    audit_chance: float | None = None
    audited: bool = False
    """It was drawn for the audit."""

    @cached_property
    def content(self) -> str:
        return content_of(self.fields)


class Known(NamedTuple):
    """An attempt without its text, and what a person said of it."""

    id: str
    stage: str
    rubric: str | None
    time: str
    verdict: str | None
    arming: str | None
    audit_chance: float | None
    audited: bool
    label: str | None
    """Under an armed gate only an audit gives one."""

    @property
    def weight(self) -> float:
        return 1 / (self.audit_chance or 1)


def _last_label(*conditions: ColumnElement[bool]) -> ScalarSelect[Any]:
    said = select(outcomes.c.label).where(outcomes.c.attempt == attempts.c.id, outcomes.c.by_person, *conditions)
    return said.order_by(outcomes.c.number.desc()).limit(1).scalar_subquery()


_LABEL = _last_label(attempts.c.arming.is_(None) | (outcomes.c.source == "audit"))
_OPEN_AUDIT = attempts.c.audited, _LABEL.is_(None)
_KNOWN = select(*(attempts.c[name] for name in Known._fields[:-1]), _LABEL).order_by(attempts.c.number)


def add(connection: Connection, new: Sequence[Attempt]) -> None:
    for some in _chunks(new):
        connection.execute(attempts.insert(), [vars(one) | _stored(one) for one in some])


def settle(connection: Connection, labels: Iterable[tuple[str, str]], source: Source, actor: Actor) -> None:
    said = {"time": now(), "source": source, "member": actor.name, "by_person": actor.is_person}
    for some in _chunks(list(labels)):
        connection.execute(outcomes.insert(), [said | {"attempt": attempt, "label": label} for attempt, label in some])


def identities(connection: Connection, ids: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The stage and content of those that the ledger holds."""
    query = select(attempts.c.id, attempts.c.stage, attempts.c.content)
    return {name: (stage, content) for name, stage, content in _among(connection, query, attempts.c.id, ids)}


def imported_labels(connection: Connection, ids: Sequence[str], by_person: bool) -> set[tuple[str, str]]:
    query = select(outcomes.c.attempt, outcomes.c.label)
    query = query.where(outcomes.c.source == "import", outcomes.c.by_person == by_person)
    return {(attempt, label) for attempt, label in _among(connection, query, outcomes.c.attempt, ids)}


def known(ledger: Ledger, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Known]:
    """In the order in which they were recorded."""
    with ledger.reading() as connection:
        return [Known._make(row) for row in connection.execute(_KNOWN.where(*conditions).limit(limit)).all()]


def open_audits(ledger: Ledger, stage: str | None = None, limit: int | None = None) -> list[Known]:
    return known(ledger, *_OPEN_AUDIT, *([] if stage is None else [attempts.c.stage == stage]), limit=limit)


def waiting_by_stage(ledger: Ledger) -> Counter[str]:
    """How many audits are open."""
    with ledger.reading() as connection:
        return Counter(connection.scalars(select(attempts.c.stage).where(*_OPEN_AUDIT)).all())


def find(ledger: Ledger | None, attempt: str) -> Known:
    if ledger and (found := known(ledger, attempts.c.id == attempt.strip())):
        return found[0]
    raise InputError(f"there is no attempt {shown(attempt)} in the ledger")


def fields_of(ledger: Ledger, ids: Sequence[str]) -> dict[str, dict[str, str]]:
    query = select(attempts.c.id, attempts.c.fields)
    with ledger.reading() as connection:
        return {attempt: json.loads(fields) for attempt, fields in _among(connection, query, attempts.c.id, ids)}


def groups(ledger: Ledger, since: str) -> dict[str, str]:
    query = select(attempts.c.id, attempts.c.task).where(attempts.c.time >= since, attempts.c.task.is_not(None))
    with ledger.reading() as connection:
        return {row.id: row.task for row in connection.execute(query)}


def answered_in_turn(drawn: Iterable[Known]) -> list[Known]:
    """Each arming's audits up to its first open one, so that answering only the easy ones cannot tilt the sample."""
    held_up: set[str | None] = set()
    counted = []
    for attempt in drawn:
        if attempt.label is None:
            held_up.add(attempt.arming)
        elif attempt.arming not in held_up:
            counted.append(attempt)
    return counted


def audited(ledger: Ledger, arming: str) -> list[Known]:
    """The audited outcomes under an arming. Later calls only add to the end of the list."""
    return answered_in_turn(known(ledger, attempts.c.arming == arming, attempts.c.audited))


def unanswered_tries(ledger: Ledger, stage: str, content: str) -> int:
    """How often the gate was given this work and its answer held no verdict. A run cut short had no answer."""
    same = attempts.c.content == content, attempts.c.stage == stage
    ended = exists().where(runs.c.id == attempts.c.run, runs.c.status == "complete")
    query = select(func.count()).where(*same, ended, attempts.c.verdict.is_(None))
    with ledger.reading() as connection:
        return connection.scalar(query) or 0


def gated_contents(connection: Connection, contents: Sequence[str]) -> dict[tuple[str, str], str]:
    """From the stage and content of work that an armed gate decided to its arming."""
    query = select(attempts.c.stage, attempts.c.content, attempts.c.arming)
    query = query.where(attempts.c.run.is_not(None)).order_by(attempts.c.number)
    rows = _among(connection, query, attempts.c.content, contents)
    return {(stage, content): arming for stage, content, arming in rows if arming}


def vouched_authors(ledger: Ledger, stage: str) -> set[str]:
    """The authors of the stage's attempts that a person has settled. An agent's say alone names nobody."""
    settled = exists().where(outcomes.c.attempt == attempts.c.id, outcomes.c.by_person)
    query = select(attempts.c.author).where(attempts.c.stage == stage, attempts.c.author.is_not(None), settled)
    with ledger.reading() as connection:
        return {author.casefold() for author in connection.scalars(query.distinct())}


def stages(ledger: Ledger) -> list[str]:
    with ledger.reading() as connection:
        return list(connection.scalars(select(attempts.c.stage).distinct().order_by(attempts.c.stage)))


def _stored(one: Attempt) -> dict[str, str | None]:
    return {"content": one.content, "task": group_of(one.fields), "fields": json.dumps(one.fields)}


def _among(
    connection: Connection, query: Select[*tuple[Any, ...]], column: ColumnElement[str], values: Sequence[str]
) -> Iterable[Row[*tuple[Any, ...]]]:
    query = query.where(column.in_(bindparam("some", expanding=True)))
    return (row for some in _chunks(values) for row in connection.execute(query, {"some": some}))


def _chunks(items: Sequence[Item]) -> Iterable[Sequence[Item]]:
    return (items[start : start + _AT_ONCE] for start in range(0, len(items), _AT_ONCE))
