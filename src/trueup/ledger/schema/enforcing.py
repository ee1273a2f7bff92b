"""Attempts, captured corpora and armings. A `stage` is held without case, so that any spelling finds it."""

from sqlalchemy import Boolean, Column, Float, Index, Integer, String, Table, Text

from trueup.ledger.schema.base import metadata

attempts = Table(
    "attempts",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("stage", String, nullable=False),
    Column("rubric", String),
    Column("time", String, nullable=False),
    Column("author", String),
    Column("task", String),
    Column("content", String, nullable=False),
    Column("fields", Text, nullable=False),
    Column("member", String, nullable=False),
    Column("run", String),
    Column("verdict", String),
    Column("arming", String),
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
    Column("attempt", String, nullable=False),
    Column("time", String, nullable=False),
    Column("label", String, nullable=False),
    Column("source", String, nullable=False),
    Column("member", String, nullable=False),
    Column("by_person", Boolean, nullable=False),
    Index("outcomes_by_attempt", "attempt"),
)

captures = Table(
    "captures",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("corpus", String, nullable=False),
    Column("name", String, nullable=False),
    Column("description", Text),
    Column("time", String, nullable=False),
    Column("member", String, nullable=False),
)

scorings = Table(
    "scorings",
    metadata,
    Column("run", String, primary_key=True),
    Column("job", String, nullable=False),
    Column("corpus", String, nullable=False),
    Column("started", String, nullable=False),
    Column("repeat", String),
    Column("entries", Text, nullable=False),
    Index("scorings_by_job", "job"),
    Index("scorings_by_corpus", "corpus"),
)

progress = Table(
    "progress",
    metadata,
    Column("run", String, primary_key=True),
    Column("place", Integer, primary_key=True),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
)

claims = Table(
    "claims",
    metadata,
    Column("job", String, primary_key=True),
    Column("holder", String),
    Column("beat", Float, nullable=False),
)

armings = Table(
    "armings",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("stage", String, nullable=False),
    Column("rubric", String, nullable=False),
    Column("time", String, nullable=False),
    Column("event", String, nullable=False),
    Column("arming", String),
    Column("cause", String),
    Column("reason", Text),
    Column("member", String),
    Column("record", Text),
    Index("armings_by_stage", "stage"),
)
