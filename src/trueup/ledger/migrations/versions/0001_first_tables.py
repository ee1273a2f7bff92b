"""Blobs, rubrics, runs, replies and events."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.String, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "blobs",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "rubrics",
        sa.Column("version", sa.String, primary_key=True),
        *_required("first_seen"),
        sa.Column("content", sa.Text, nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.String, primary_key=True),
        *_required("kind", "signature", "series", "status", "started"),
        *(sa.Column(name, sa.String) for name in ("finished", "corpus", "judgments")),
        sa.Column("report", sa.Text),
    )
    op.create_index("runs_by_signature", "runs", ["signature"])
    op.create_index("runs_by_corpus", "runs", ["corpus"])
    op.create_index("runs_by_start", "runs", ["started"])
    op.create_table(
        "replies",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required("key", "run", "time", "judge", "finish"),
        sa.Column("text", sa.Text, nullable=False),
        *(sa.Column(name, sa.String) for name in ("stage", "model")),
        *(sa.Column(f"{kind}_tokens", sa.Integer) for kind in ("input", "cached", "output")),
        sa.Column("usd", sa.Float),
    )
    op.create_index("replies_by_key", "replies", ["key"])
    op.create_index("replies_by_run", "replies", ["run"])
    op.create_table(
        "events",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required("time", "kind", "subject"),
        sa.Column("data", sa.Text, nullable=False),
    )
    op.create_index("events_by_subject", "events", ["kind", "subject"])
