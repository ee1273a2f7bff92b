"""Runs, and what they asked and were told."""

from sqlalchemy import Column, Float, Index, Integer, LargeBinary, Table

from trueup.ledger.schema.base import Text, metadata

blobs = Table(
    "blobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

rubrics = Table(
    "rubrics",
    metadata,
    Column("version", Text, primary_key=True),
    Column("first_seen", Text, nullable=False),
    Column("content", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("signature", Text, nullable=False),
    Column("series", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("started", Text, nullable=False),
    Column("finished", Text),
    Column("corpus", Text),
    Column("judgments", Text),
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
    Column("key", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("judge", Text, nullable=False),
    Column("stage", Text),
    Column("text", Text, nullable=False),
    Column("finish", Text, nullable=False),
    Column("model", Text),
    Column("input_tokens", Integer),
    Column("cached_tokens", Integer),
    Column("output_tokens", Integer),
    Column("usd", Float),
    Index("replies_by_key", "key"),
    Index("replies_by_run", "run"),
)

# The replies added up as they are saved, so that showing what was spent never reads them all.
subtotals = Table(
    "subtotals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("month", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("judge", Text, nullable=False),
    Column("stage", Text),
    Column("calls", Integer, nullable=False),
    Column("unpriced_calls", Integer, nullable=False),
    Column("usd", Float, nullable=False),
    Index("subtotals_by_run", "run"),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("time", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("data", Text, nullable=False),
    Index("events_by_subject", "kind", "subject"),
)
