"""Labellings, and the labels given in them. Nothing is ever changed: an undo is one more row."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from sqlalchemy import Connection, select

from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.domain.known_issue import KnownIssue
from trueup.domain.labelling import GivenLabel, Labelling
from trueup.ledger import events
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.enforcing import outcomes
from trueup.ledger.schema.labelling import desks, labels

_OPENED = "labelling"
_DESK_KEPT = timedelta(minutes=15)


def store_labelling(ledger: Ledger, labelling: Labelling) -> str:
    key = digest(labelling.model_dump(mode="json", exclude={"scale", "out", "options"}), labelling.scale.describe())[
        :12
    ]
    if latest(ledger) != key or load_labelling(ledger, key) != labelling:
        events.record(ledger, _OPENED, key, labelling.model_dump(mode="json"))
    return key


def all_labellings(ledger: Ledger) -> list[Labelling]:
    return [Labelling.model_validate(event.data) for event in events.history(ledger, _OPENED)]


def latest(ledger: Ledger) -> str | None:
    return next((event.subject for event in reversed(events.history(ledger, _OPENED))), None)


def load_labelling(ledger: Ledger, key: str) -> Labelling:
    for event in reversed(events.history(ledger, _OPENED, key)):
        return Labelling.model_validate(event.data)
    raise InputError(f"there is no labelling {shown(key)} in the ledger")


def record(
    connection: Connection,
    act: Literal["label", "undo", "look"],
    name: str,
    case: str,
    member: str,
    label: str | None = None,
    note: str | None = None,
    issues: Sequence[KnownIssue] = (),
) -> None:
    marked = json.dumps([issue.model_dump(exclude_defaults=True) for issue in issues]) if issues else None
    row = {"name": name, "case_key": case, "member": member, "time": now(), "act": act}
    connection.execute(labels.insert(), row | {"label": label, "note": note, "issues": marked})


def standing(connection: Connection, name: str) -> dict[str, dict[str, GivenLabel]]:
    """From each case to each member's answer, earliest first."""
    found: dict[str, dict[str, GivenLabel]] = {}
    for row in connection.execute(select(labels).where(labels.c.name == name).order_by(labels.c.number)):
        answers = found.setdefault(row.case_key, {})
        if row.act == "label":
            issues = tuple(map(KnownIssue.model_validate, json.loads(row.issues or "[]")))
            answers[row.member] = GivenLabel(row.member, row.label, row.number, row.note, issues)
        elif row.act == "undo":
            answers.pop(row.member, None)
        elif row.member in answers:
            answers[row.member] = replace(answers[row.member], final=True)
    return found


def other_names(ledger: Ledger, name: str, cases: set[str]) -> list[str]:
    """The other names under which any of these cases was labelled."""
    query = select(labels.c.name, labels.c.case_key).where(labels.c.name != name).distinct()
    with ledger.reading() as connection:
        return sorted({other for other, case in connection.execute(query) if case in cases})


def on_desks(connection: Connection, name: str) -> dict[str, str]:
    """From each member who was lately handed a case to that case."""
    since = (datetime.now(UTC) - _DESK_KEPT).isoformat(timespec="microseconds")
    query = select(desks.c.member, desks.c.case_key).where(desks.c.name == name, desks.c.time > since)
    return {row.member: row.case_key for row in connection.execute(query)}


def hand_to(connection: Connection, name: str, member: str, case: str) -> None:
    connection.execute(desks.delete().where(desks.c.name == name, desks.c.member == member))
    connection.execute(desks.insert(), {"name": name, "member": member, "case_key": case, "time": now()})


def last_audit(ledger: Ledger, member: str) -> tuple[str, str] | None:
    """The attempt that the member audited last, and their label."""
    query = select(outcomes.c.attempt, outcomes.c.label).where(
        outcomes.c.source == "audit", outcomes.c.member == member
    )
    with ledger.reading() as connection:
        row = connection.execute(query.order_by(outcomes.c.number.desc()).limit(1)).first()
    return (row.attempt, row.label) if row else None
