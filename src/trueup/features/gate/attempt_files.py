"""A table of attempts: cases with a stage, a time and an outcome."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePath

import polars as pl

from trueup.domain import judgment_table
from trueup.domain.arming import stage_key
from trueup.domain.case import WORK
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.label_words import LABEL
from trueup.domain.scale import UNDECIDED, Scale, folded, pass_or_fail
from trueup.read.cases import freeze, require_unique, require_work
from trueup.read.cells import ROW
from trueup.read.files_column import with_files_read
from trueup.read.labels import with_labels
from trueup.read.options import TableOptions
from trueup.read.passing import require_direction
from trueup.read.table import Table, TableSource, read_table
from trueup.read.times import moment, slashed_order
from trueup.read.tools import LABEL_STUDIO

_RUBRIC_ENDINGS = (".md", ".txt", ".yaml", ".yml", ".json")


@dataclass(frozen=True)
class AttemptRow:
    row: int
    id: str
    stage: str
    rubric: str | None
    time: str | None
    label: str | None
    fields: dict[str, str]


@dataclass(frozen=True)
class AttemptFile:
    table: Table
    rows: list[AttemptRow]
    has_work: bool
    """Without work, the table only settles attempts that are known."""
    notes: list[str]


def read_attempts(
    source: TableSource,
    options: TableOptions,
    stage: str | None = None,
    author: str | None = None,
    *,
    trusted: bool = True,
) -> AttemptFile:
    """`stage` and `author` stand for every row that names none. Only a `trusted` table may name files to read."""
    table = read_table(source, options, "attempts")
    if "files" in table and not trusted:
        raise InputError("attempts: the server reads no `files`. Send their text as `output`.")
    table, notes = with_files_read(table, source, options)
    table = as_attempts(with_labels(table, options))
    notes += table.notes
    options.require_applied()
    if "text" in table and not any(name in table for name in WORK):
        table = table.using(table.frame.rename({"text": "output"}))
    outcome = "outcome" if "outcome" in table else "label"
    has_work = any(name in table for name in WORK)
    if has_work or "id" not in table or outcome not in table:
        require_work(table, None, Scale())
    require_direction(table.labels or table, "label" if table.labels else outcome, LABEL)
    labels = table.converted(outcome, _label, pl.String).alias("label")
    order = slashed_order(table.spellings("time"))
    times = table.converted("time", lambda text: None if folded(text) in UNDECIDED else moment(text, order), pl.String)
    tidy = table.using(table.frame.drop("outcome", strict=False).with_columns(labels, times))
    rows, seen = [], Counter[str]()
    for row, cells in zip(table.frame[ROW], freeze(tidy, Scale(), author).frame.iter_rows(named=True), strict=True):
        fields = {name: text for name, text in cells.items() if text is not None}
        given, label, time = fields.pop("id", "").strip(), fields.pop("label", None), fields.pop("time", None)
        own_stage, rubric = stage_key(fields.pop("stage", stage)), rubric_name(fields.pop("rubric", None))
        # The outcome is left out, so that a later export settles the same attempt. Twins differ by their turn.
        made = digest(own_stage, rubric, time, [fields.get(name) for name in ("input", "task", *WORK)])[:12]
        seen[made] += 1
        made += f"-{seen[made]}" if seen[made] > 1 else ""
        rows.append(AttemptRow(row, given or made, own_stage, rubric, time, label, fields))
    require_unique(table.using(table.frame.with_columns(id=pl.Series([row.id for row in rows]))), ["id"])
    return AttemptFile(table, rows, has_work, notes)


def rubric_name(text: str | None) -> str | None:
    """A rubric may be named by its file."""
    name = (text or "").strip()
    return (PurePath(name).stem if name.lower().endswith(_RUBRIC_ENDINGS) else name).casefold() or None


def _label(text: str) -> str | None:
    if pass_or_fail(word := folded(text)) is None and word not in UNDECIDED:
        raise ValueError(
            "is not accepted, reworked or unsettled. For other words, say which are good work with --pass VALUE."
        )
    return pass_or_fail(word)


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
