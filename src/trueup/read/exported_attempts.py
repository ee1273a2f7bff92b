"""An export as attempts: its work alone, without what the tool's judges said."""

from dataclasses import replace

import polars as pl

from trueup.domain import judgment_table
from trueup.domain.case import WORK
from trueup.read.table import Table
from trueup.read.tools import LABEL_STUDIO


def as_attempts(table: Table) -> Table:
    """Every run of an eval uses the same ids again, so an attempt is known by its work and its time instead."""
    if not table.tool:
        return table
    frame, notes = table.frame.unique("id", keep="first", maintain_order=True), table.notes
    if "reply" in table and not any(name in table for name in WORK):
        frame = frame.with_columns(output="reply", author="judge")
        table = replace(table, secrets=None)  # A model's own reply is all work.
        if failed := frame["reply"].null_count():
            notes += (f"Left out {failed:,} of the requests, which have no whole reply.",)
        frame = frame.filter(pl.col("reply").is_not_null())
    # A labelling tool holds the user's own work, under the user's own ids.
    keeps_ids = table.tool == LABEL_STUDIO and not table.numbered
    dropped = {*judgment_table.SCHEMA, "reply"} - ({"id"} if keeps_ids else set())
    return replace(table, frame=frame.drop(dropped, strict=False), notes=notes)
