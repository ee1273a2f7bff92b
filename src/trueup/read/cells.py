"""Values of any type as text cells, so that every format gives the same table."""

import json
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl

from trueup.domain.errors import InputError, listed
from trueup.domain.limits import TOO_DEEP, require_cells
from trueup.domain.names import column_name

ROW = "#row"
"""The column that says where in its file each row stood."""

_ROWS_NAMED = 5


class Names(NamedTuple):
    """The column names that tell a table from what stands around it."""

    known: Collection[str]
    work: Collection[str]


class Cells(NamedTuple):
    frame: pl.DataFrame
    skipped: tuple[str, ...] = ()
    """What the file holds and the frame does not, as phrases without any case's text."""


def rows_phrase(noun: str, rows: Sequence[int], row_word: str = "row") -> tuple[str, ...]:
    """Say `2 title rows (rows 1, 2)`, or nothing if there are no rows."""
    plural = "s" if len(rows) > 1 else ""
    return (f"{len(rows)} {noun}{plural} ({row_word}{plural} {listed(rows, _ROWS_NAMED)})",) if rows else ()


def cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return None if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, Mapping | list | tuple):
        return _as_json(value)
    return cell(value.tolist()) if hasattr(value, "tolist") else str(value)


def text_series(name: str, values: Sequence[Any]) -> pl.Series:
    return _stored(name, values)[0]


def _stored(name: str, values: Sequence[Any]) -> tuple[pl.Series, list[int]]:
    """Make a column, and list the places where half a character had to become `?`."""
    cells = [cell(value) for value in values]
    try:
        return pl.Series(name, cells, pl.String), []
    except UnicodeEncodeError:  # Half an emoji, left by a tool that cut text in UTF-16.
        whole = [text and _encodable(text) for text in cells]
        return pl.Series(name, whole, pl.String), [place for place, text in enumerate(cells) if text != whole[place]]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


@dataclass
class RecordReader:
    """Turns records into frames, a batch at a time, and keeps account of what they lose."""

    source: str
    row_word: str
    nulls: list[int] = field(default_factory=list)
    halves: set[int] = field(default_factory=set)

    @property
    def place(self) -> str:
        return f"{self.source}, {self.row_word}"

    @property
    def skipped(self) -> tuple[str, ...]:
        halves = rows_phrase("record", sorted(self.halves), self.row_word)
        nulls = rows_phrase("null record", self.nulls, self.row_word)
        return (*nulls, *(f"half a character, read as ?, in {where}" for where in halves))

    def frame(self, records: Iterable[tuple[int, Any]]) -> pl.DataFrame:
        rows, kept = [], []
        for row, record in records:
            if record is None:
                self.nulls.append(row)
            elif isinstance(record, dict | Mapping):  # A dict is much the quicker to test for.
                rows.append(row)
                kept.append(record)
            else:
                raise InputError(f"{self.place} {row}: expected an object with named fields")
        names = dict.fromkeys(name for record in kept for name in record)
        require_cells(len(kept), len(names), self.source)
        columns = [pl.Series(ROW, rows, pl.UInt32)]
        for name in names:
            try:
                column, halves = _stored(_encodable(str(name)), [record.get(name) for record in kept])
            except RecursionError:
                raise InputError(f"{self.source}: a value is {TOO_DEEP}") from None
            columns.append(column)
            self.halves.update(rows[place] for place in halves)
        return merged_spellings(pl.DataFrame(columns), self.place)


def from_records(records: Iterable[tuple[int, Any]], source: str, row_word: str) -> Cells:
    reader = RecordReader(source, row_word)
    return Cells(reader.frame(records), reader.skipped)


def merged_spellings(frame: pl.DataFrame, place: str) -> pl.DataFrame:
    """Records may spell a key `Label` here and `label` there, but not both ways at once."""
    spellings: dict[str, list[pl.Series]] = {}
    for column in frame.iter_columns():
        spellings.setdefault(column_name(column.name), []).append(column)
    merged = []
    for name, (column, *others) in spellings.items():
        for other in others:
            if len(clashes := frame[ROW].filter(column != other)):
                raise InputError(f"{place} {clashes[0]}: {name!r} is given twice")
            column = column.zip_with(column.is_not_null(), other)
        merged.append(column.alias(name))
    return pl.DataFrame(merged)


def from_typed(frame: pl.DataFrame) -> pl.DataFrame:
    columns = [
        column.cast(pl.String)
        if column.dtype in (pl.String, pl.Boolean, pl.Null) or column.dtype.is_integer()
        else text_series(column.name, column.to_list())
        for column in frame.iter_columns()
    ]
    return pl.DataFrame(columns).with_row_index(ROW, 1)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


_as_json = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
