"""The first tables."""

import sqlalchemy as sa
from alembic import op

from trueup.ledger.schema.base import Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "armings",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("stage", Text, nullable=False),
        sa.Column("rubric", Text, nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.Column("event", Text, nullable=False),
        sa.Column("arming", Text),
        sa.Column("cause", Text),
        sa.Column("reason", Text),
        sa.Column("member", Text),
        sa.Column("record", Text),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("armings_by_stage", "armings", ["stage"])
    op.create_table(
        "attempts",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("id", Text, nullable=False),
        sa.Column("stage", Text, nullable=False),
        sa.Column("rubric", Text),
        sa.Column("time", Text, nullable=False),
        sa.Column("author", Text),
        sa.Column("task", Text),
        sa.Column("content", Text, nullable=False),
        sa.Column("fields", Text, nullable=False),
        sa.Column("member", Text, nullable=False),
        sa.Column("run", Text),
        sa.Column("verdict", Text),
        sa.Column("arming", Text),
        sa.Column("audit_chance", sa.Float()),
        sa.Column("audited", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("attempts_by_arming", "attempts", ["arming"])
    op.create_index("attempts_by_content", "attempts", ["content"])
    op.create_index("attempts_by_stage", "attempts", ["stage", "time"])
    op.create_table(
        "batches",
        sa.Column("tag", Text, nullable=False),
        sa.Column("backend", Text, nullable=False),
        sa.Column("judge", Text, nullable=False),
        sa.Column("run", Text, nullable=False),
        sa.Column("begun", sa.Float(), nullable=False),
        sa.Column("beat", sa.Float(), nullable=False),
        sa.Column("provider_id", Text),
        sa.Column("ended", Text),
        sa.Column("calls", Text, nullable=False),
        sa.PrimaryKeyConstraint("tag"),
    )
    op.create_index("batches_by_backend", "batches", ["backend"])
    op.create_table(
        "blobs",
        sa.Column("id", Text, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "captures",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("corpus", Text, nullable=False),
        sa.Column("name", Text, nullable=False),
        sa.Column("description", Text),
        sa.Column("time", Text, nullable=False),
        sa.Column("member", Text, nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_table(
        "claims",
        sa.Column("job", Text, nullable=False),
        sa.Column("holder", Text),
        sa.Column("beat", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("job"),
    )
    op.create_table(
        "desks",
        sa.Column("name", Text, nullable=False),
        sa.Column("member", Text, nullable=False),
        sa.Column("case_key", Text, nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.PrimaryKeyConstraint("name", "member"),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.Column("kind", Text, nullable=False),
        sa.Column("subject", Text, nullable=False),
        sa.Column("data", Text, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("events_by_subject", "events", ["kind", "subject"])
    op.create_table(
        "holds",
        sa.Column("id", Text, nullable=False),
        sa.Column("run", Text, nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.Column("usd", sa.Float(), nullable=False),
        sa.Column("awaited_until", Text, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "labels",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", Text, nullable=False),
        sa.Column("case_key", Text, nullable=False),
        sa.Column("member", Text, nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.Column("act", Text, nullable=False),
        sa.Column("label", Text),
        sa.Column("note", Text),
        sa.Column("issues", Text),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("labels_by_name", "labels", ["name"])
    op.create_table(
        "members",
        sa.Column("token_hash", Text, nullable=False),
        sa.Column("name", Text, nullable=False),
        sa.Column("role", Text, nullable=False),
        sa.Column("kind", Text, nullable=False),
        sa.Column("added", Text, nullable=False),
        sa.Column("added_by", Text, nullable=False),
        sa.Column("revoked", Text),
        sa.PrimaryKeyConstraint("token_hash"),
    )
    op.create_table(
        "outcomes",
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("attempt", Text, nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.Column("label", Text, nullable=False),
        sa.Column("source", Text, nullable=False),
        sa.Column("member", Text, nullable=False),
        sa.Column("by_person", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("outcomes_by_attempt", "outcomes", ["attempt"])
    op.create_table(
        "progress",
        sa.Column("run", Text, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("run", "place"),
    )
    op.create_table(
        "replies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", Text, nullable=False),
        sa.Column("run", Text, nullable=False),
        sa.Column("time", Text, nullable=False),
        sa.Column("judge", Text, nullable=False),
        sa.Column("stage", Text),
        sa.Column("text", Text, nullable=False),
        sa.Column("finish", Text, nullable=False),
        sa.Column("model", Text),
        sa.Column("input_tokens", sa.Integer()),
        sa.Column("cached_tokens", sa.Integer()),
        sa.Column("output_tokens", sa.Integer()),
        sa.Column("usd", sa.Float()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("replies_by_key", "replies", ["key"])
    op.create_index("replies_by_run", "replies", ["run"])
    op.create_table(
        "rubrics",
        sa.Column("version", Text, nullable=False),
        sa.Column("first_seen", Text, nullable=False),
        sa.Column("content", Text, nullable=False),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "runs",
        sa.Column("id", Text, nullable=False),
        sa.Column("kind", Text, nullable=False),
        sa.Column("signature", Text, nullable=False),
        sa.Column("series", Text, nullable=False),
        sa.Column("status", Text, nullable=False),
        sa.Column("started", Text, nullable=False),
        sa.Column("finished", Text),
        sa.Column("corpus", Text),
        sa.Column("judgments", Text),
        sa.Column("report", Text),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("runs_by_corpus", "runs", ["corpus"])
    op.create_index("runs_by_signature", "runs", ["signature"])
    op.create_index("runs_by_start", "runs", ["started"])
    op.create_table(
        "scorings",
        sa.Column("run", Text, nullable=False),
        sa.Column("job", Text, nullable=False),
        sa.Column("corpus", Text, nullable=False),
        sa.Column("started", Text, nullable=False),
        sa.Column("repeat", Text),
        sa.Column("entries", Text, nullable=False),
        sa.PrimaryKeyConstraint("run"),
    )
    op.create_index("scorings_by_corpus", "scorings", ["corpus"])
    op.create_index("scorings_by_job", "scorings", ["job"])
    op.create_table(
        "subtotals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("month", Text, nullable=False),
        sa.Column("run", Text, nullable=False),
        sa.Column("judge", Text, nullable=False),
        sa.Column("stage", Text),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.Column("unpriced_calls", sa.Integer(), nullable=False),
        sa.Column("usd", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("subtotals_by_run", "subtotals", ["run"])
    op.create_table(
        "tallies",
        sa.Column("month", Text, nullable=False),
        sa.Column("last_reply", sa.Integer(), nullable=False),
        sa.Column("usd", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("month"),
    )
