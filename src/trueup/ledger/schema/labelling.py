"""People's labels. They belong to a name and a case, so they outlive the order that they were asked in."""

from sqlalchemy import Column, Index, Integer, String, Table, Text

from trueup.ledger.schema.base import metadata

# A member's last `label` or `undo` of a case stands. `look` records that they were shown the verdict.
labels = Table(
    "labels",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("name", String, nullable=False),
    Column("case_key", String, nullable=False),
    Column("member", String, nullable=False),
    Column("time", String, nullable=False),
    Column("act", String, nullable=False),
    Column("label", String),
    Column("note", Text),
    Column("issues", Text),
    Index("labels_by_name", "name"),
)

# The case that each member has before them, so that two people are not handed the same one.
desks = Table(
    "desks",
    metadata,
    Column("name", String, primary_key=True),
    Column("member", String, primary_key=True),
    Column("case_key", String, nullable=False),
    Column("time", String, nullable=False),
)
