"""Attempts, captured corpora and armings. A `stage` is held without case, so that any spelling finds it."""

from sqlalchemy import Boolean, Column, Float, Index, Integer, Table

from trueup.ledger.schema.base import Text, metadata

attempts = Table(
    "attempts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("stage", Text, nullable=False),
    Column("rubric", Text),
    Column("time", Text, nullable=False),
    Column("author", Text),
    Column("task", Text),
    Column("content", Text, nullable=False),
    Column("fields", Text, nullable=False),
    Column("member", Text, nullable=False),
    Column("run", Text),
    Column("verdict", Text),
    Column("arming", Text),
    Column("audit_chance", Float),
    Column("audited", Boolean, nullable=False),
    Index("attempts_by_stage", "stage", "time"),
    Index("attempts_by_content", "content"),
    Index("attempts_by_arming", "arming"),
)

# An attempt may be settled again. The last word of a person counts.
outcomes = Table(
    "outcomes",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("attempt", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("member", Text, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Index("outcomes_by_attempt", "attempt"),
)

captures = Table(
    "captures",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("corpus", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("description", Text),
    Column("time", Text, nullable=False),
    Column("member", Text, nullable=False),
)

scorings = Table(
    "scorings",
    metadata,
    Column("run", Text, primary_key=True),
    Column("job", Text, nullable=False),
    Column("corpus", Text, nullable=False),
    Column("started", Text, nullable=False),
    Column("repeat", Text),
    Column("entries", Text, nullable=False),
    Index("scorings_by_job", "job"),
    Index("scorings_by_corpus", "corpus"),
)

progress = Table(
    "progress",
    metadata,
    Column("run", Text, primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
)

claims = Table(
    "claims",
    metadata,
    Column("job", Text, primary_key=True),
    Column("holder", Text),
    Column("beat", Float, nullable=False),
)

armings = Table(
    "armings",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("stage", Text, nullable=False),
    Column("rubric", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("arming", Text),
    Column("cause", Text),
    Column("reason", Text),
    Column("member", Text),
    Column("record", Text),
    Index("armings_by_stage", "stage"),
)
