"""Members, tokens and spending limits."""

from sqlalchemy import Column, Float, Index, Integer, String, Table

from trueup.ledger.schema.base import metadata

members = Table(
    "members",
    metadata,
    Column("token_hash", String, primary_key=True),
    Column("name", String, nullable=False),
    Column("role", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("added", String, nullable=False),
    Column("added_by", String, nullable=False),
    Column("revoked", String),
)

# Money set aside under a monthly limit for calls whose replies are not saved yet.
holds = Table(
    "holds",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("run", String, nullable=False),
    Column("month", String, nullable=False),
    Column("usd", Float, nullable=False),
    Index("holds_by_month", "month"),
)
