"""Runs, and what they asked and were told."""

from sqlalchemy import Column, Float, Index, Integer, LargeBinary, String, Table, Text

from trueup.ledger.schema.base import metadata

blobs = Table(
    "blobs",
    metadata,
    Column("id", String, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

rubrics = Table(
    "rubrics",
    metadata,
    Column("version", String, primary_key=True),
    Column("first_seen", String, nullable=False),
    Column("content", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", String, primary_key=True),
    Column("kind", String, nullable=False),
    Column("signature", String, nullable=False),
    Column("series", String, nullable=False),
    Column("status", String, nullable=False),
    Column("started", String, nullable=False),
    Column("finished", String),
    Column("corpus", String),
    Column("judgments", String),
    Column("report", Text),
    Index("runs_by_signature", "signature"),
    Index("runs_by_corpus", "corpus"),
    Index("runs_by_start", "started"),
)

# A key may stand twice: when two processes pay for the same call, both payments are real.
replies = Table(
    "replies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", String, nullable=False),
    Column("run", String, nullable=False),
    Column("time", String, nullable=False),
    Column("judge", String, nullable=False),
    Column("stage", String),
    Column("text", Text, nullable=False),
    Column("finish", String, nullable=False),
    Column("model", String),
    Column("input_tokens", Integer),
    Column("cached_tokens", Integer),
    Column("output_tokens", Integer),
    Column("usd", Float),
    Index("replies_by_key", "key"),
    Index("replies_by_run", "run"),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("subject", String, nullable=False),
    Column("data", Text, nullable=False),
    Index("events_by_subject", "kind", "subject"),
)
