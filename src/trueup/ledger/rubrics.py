"""Every version of every rubric that was measured, and what was last found of it."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select

from trueup.domain.rubric import Rubric
from trueup.ledger import events
from trueup.ledger.database import Ledger, now
from trueup.ledger.schema.judging import rubrics


def store_rubric(ledger: Ledger, rubric: Rubric) -> None:
    ledger.add_once(rubrics, rubric.version, first_seen=now(), content=rubric.model_dump_json(exclude_defaults=True))


def load_rubric(ledger: Ledger, version: str) -> Rubric:
    with ledger.reading() as connection:
        content = connection.execute(select(rubrics.c.content).where(rubrics.c.version == version)).scalar_one()
    return Rubric.model_validate_json(content)


def first_seen(ledger: Ledger, version: str) -> str | None:
    with ledger.reading() as connection:
        time: str | None = connection.scalar(select(rubrics.c.first_seen).where(rubrics.c.version == version))
    return time


_GRADED = "rubric_graded"


def record_grading(ledger: Ledger, version: str, entry: Mapping[str, Any]) -> None:
    """`entry` holds the run, the judge's `fingerprint`, the `status` and whether the run was `decisive`."""
    events.record(ledger, _GRADED, version, entry)


def gradings(ledger: Ledger, version: str | None = None) -> list[events.Event]:
    return events.history(ledger, _GRADED, version)


def last_word(ledger: Ledger, version: str, judge: str | None = None) -> events.Event | None:
    """The newest run that settled this version's status. One that only left checks unmeasured settles nothing."""
    decisive = (event for event in reversed(gradings(ledger, version)) if event.data["decisive"])
    return next((event for event in decisive if judge in (None, event.data["fingerprint"])), None)


def is_strong(ledger: Ledger, rubric: Rubric, judge: str | None = None) -> bool:
    """`judge` is a fingerprint. An edited rubric is another version, of which nothing is known."""
    event = last_word(ledger, rubric.version, judge)
    return event is not None and event.data["status"] == "strong"
