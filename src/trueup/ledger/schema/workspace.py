"""Members, tokens and spending limits."""

from sqlalchemy import Column, Float, Integer, String, Table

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

# Money set aside under a monthly limit for a call whose cost is not among the replies.
holds = Table(
    "holds",
    metadata,
    Column("id", String, primary_key=True),
    Column("run", String, nullable=False),
    Column("time", String, nullable=False),
    Column("usd", Float, nullable=False),
    Column("awaited_until", String, nullable=False),
)

# A month's spend as far as one reply, so that keeping a limit reads only the replies after it.
tallies = Table(
    "tallies",
    metadata,
    Column("month", String, primary_key=True),
    Column("last_reply", Integer, nullable=False),
    Column("usd", Float, nullable=False),
)
