"""Every version of every rubric that was measured."""

from sqlalchemy import select

from trueup.domain.rubric import Rubric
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
