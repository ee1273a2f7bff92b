"""Each pair's history: every arming with its record, and whatever ended it."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from trueup.domain.arming import Arming, ArmingEvent, Binding, DisarmCause, Event
from trueup.ledger import events
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.enforcing import armings

_CHANGES = select(*(armings.c[name] for name in ArmingEvent.model_fields)).order_by(armings.c.number)


def history(ledger: Ledger, stage: str | None = None) -> list[ArmingEvent]:
    with ledger.reading() as connection:
        rows = connection.execute(_CHANGES if stage is None else _CHANGES.where(armings.c.stage == stage))
        return [ArmingEvent(**row) for row in rows.mappings()]


def records(ledger: Ledger, stage: str | None = None) -> list[Arming]:
    """Oldest first, whether or not they still hold."""
    with ledger.reading() as connection:
        return _records(connection, stage)


def disarming_of(arming: Arming, changes: list[ArmingEvent]) -> ArmingEvent | None:
    """A disarming ends the arming that it names and, as a certificate may hold one, every earlier one of the pair."""
    ends = (c for c in changes if c.event == "disarmed" and (c.stage, c.rubric) == arming.binding.pair)
    return next((end for end in ends if end.arming == arming.id or end.time >= arming.time), None)


def arm(ledger: Ledger, arming: Arming, unless_disarmed_since: str) -> bool:
    """False when a disarming came while the evidence was being gathered."""
    with ledger.writing() as connection:
        if any(c.event == "disarmed" and c.time >= unless_disarmed_since for c in _of(connection, arming.binding)):
            return False
        record = arming.model_dump_json(exclude_defaults=True)
        _add(connection, arming, "armed", time=arming.time, member=arming.member, record=record)
    return True


def disarm(ledger: Ledger, arming: Arming, cause: DisarmCause, reason: str, member: str | None = None) -> None:
    """Also where the same judge and rubric were armed under another name of the rubric."""
    with ledger.writing() as connection:
        others = _records(connection, arming.binding.stage)[::-1]
        for one in (arming, *(its for its in others if its.binding.fingerprint == arming.binding.fingerprint)):
            if not disarming_of(one, _of(connection, one.binding)):
                _add(connection, one, "disarmed", cause=cause, reason=reason, member=member)


def note_lapse(ledger: Ledger, arming: Arming, reason: str | None) -> None:
    """For the history alone. Without a reason, the files match the arming again."""
    with ledger.writing() as connection:
        own = [change for change in _of(connection, arming.binding) if change.arming == arming.id]
        if reason != (own[-1].reason if own else None) and not disarming_of(arming, own):
            _add(connection, arming, "lapsed" if reason else "restored", reason=reason)


def _records(connection: Connection, stage: str | None) -> list[Arming]:
    query = select(armings.c.record).where(armings.c.event == "armed").order_by(armings.c.number)
    found = connection.scalars(query if stage is None else query.where(armings.c.stage == stage))
    return [Arming.model_validate_json(record) for record in found]


def _of(connection: Connection, binding: Binding) -> list[ArmingEvent]:
    rows = connection.execute(_CHANGES.where(armings.c.stage == binding.stage, armings.c.rubric == binding.rubric))
    return [ArmingEvent(**row) for row in rows.mappings()]


def _add(connection: Connection, arming: Arming, event: Event, **values: str | None) -> None:
    stage, rubric = arming.binding.pair
    row = {"stage": stage, "rubric": rubric, "time": now(), "event": event, "arming": arming.id}
    connection.execute(armings.insert(), row | values)


_EVENT = "rejudged"


def record(ledger: Ledger, arming: str, label: str, start: int, wrong: Sequence[bool | None]) -> None:
    """For each turn from `start` on, whether the verdict on a case of this label was wrong. None for no verdict."""
    if wrong:
        events.record(ledger, _EVENT, f"{arming} {label}", {"start": start, "wrong": wrong})


def so_far(ledger: Ledger, arming: str, label: str) -> list[bool | None]:
    """A turn that two runs took at the same time counts once."""
    wrong: list[bool | None] = []
    for event in events.history(ledger, _EVENT, f"{arming} {label}"):
        wrong += event.data["wrong"][len(wrong) - event.data["start"] :]
    return wrong
