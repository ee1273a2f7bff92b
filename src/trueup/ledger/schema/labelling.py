"""People's labels. They belong to a name and a case, so they outlive the order that they were asked in."""

from sqlalchemy import Column, Index, Integer, Table

from trueup.ledger.schema.base import Text, metadata

# A member's last `label` or `undo` of a case stands. `look` records that they were shown the verdict.
labels = Table(
    "labels",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("case_key", Text, nullable=False),
    Column("member", Text, nullable=False),
    Column("time", Text, nullable=False),
    Column("act", Text, nullable=False),
    Column("label", Text),
    Column("note", Text),
    Column("issues", Text),
    Index("labels_by_name", "name"),
)

# The case that each member has before them, so that two people are not handed the same one.
desks = Table(
    "desks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("member", Text, primary_key=True),
    Column("case_key", Text, nullable=False),
    Column("time", Text, nullable=False),
)
