"""Members, tokens, spending limits and the batches that money is set aside for."""

from sqlalchemy import Column, Float, Index, Integer, Table

from trueup.ledger.schema.base import Text, metadata

members = Table(
    "members",
    metadata,
    Column("token_hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("added", Text, nullable=False),
    Column("added_by", Text, nullable=False),
    Column("revoked", Text),
)

# Money set aside under a monthly limit for a call whose cost is not among the replies.
holds = Table(
    "holds",
    metadata,
    Column("id", Text, primary_key=True),
    Column("run", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("usd", Float, nullable=False),
    Column("awaited_until", Text, nullable=False),
)

# A month's spend as far as one reply, so that keeping a limit reads only the replies after it.
tallies = Table(
    "tallies",
    metadata,
    Column("month", Text, primary_key=True),
    Column("last_reply", Integer, nullable=False),
    Column("usd", Float, nullable=False),
)

# A row is written before its batch is submitted, and gains the provider's id afterwards.
batches = Table(
    "batches",
    metadata,
    Column("tag", Text, primary_key=True),
    Column("backend", Text, nullable=False),
    Column("judge", Text, nullable=False),
    Column("run", Text, nullable=False),
    Column("begun", Float, nullable=False),
    Column("beat", Float, nullable=False),
    Column("provider_id", Text),
    Column("ended", Text),
    Column("calls", Text, nullable=False),
    Index("batches_by_backend", "backend"),
)
