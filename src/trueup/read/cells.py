"""Values of any type as text cells, so that every format gives the same table."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from trueup.domain.errors import InputError
from trueup.domain.limits import TOO_DEEP, require_cells
from trueup.domain.table_options import column_name

ROW = "#row"
"""The column that says where in its file each row stood."""


def cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return None if math.isnan(value) else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, Mapping | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    return cell(value.tolist()) if hasattr(value, "tolist") else str(value)


def text_series(name: str, values: Sequence[Any]) -> pl.Series:
    cells = [cell(value) for value in values]
    try:
        return pl.Series(name, cells, pl.String)
    except UnicodeEncodeError:  # Half an emoji, left by a tool that cut text in UTF-16.
        return pl.Series(name, [text and text.encode(errors="replace").decode() for text in cells], pl.String)


def from_records(records: Iterable[tuple[int, Any]], place: str) -> pl.DataFrame:
    """`place` starts a message about one record, such as `cases.jsonl, line`."""
    rows, kept = [], []
    for row, record in records:
        if not isinstance(record, Mapping):
            raise InputError(f"{place} {row}: expected an object with named fields")
        rows.append(row)
        kept.append(record)
    names = dict.fromkeys(name for record in kept for name in record)
    require_cells(len(kept), len(names), source := place.rpartition(",")[0])
    try:
        columns = [text_series(str(name), [record.get(name) for record in kept]) for name in names]
    except RecursionError:
        raise InputError(f"{source}: a value is {TOO_DEEP}") from None
    return merged_spellings(pl.DataFrame([*columns, pl.Series(ROW, rows, pl.UInt32)]), place)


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
