"""Fields inside the cells of a table, named as `feedback_source.type`."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from trueup.domain.case import structured
from trueup.domain.table_options import column_name
from trueup.read.cells import text_series


def with_nested(frame: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Adds a column for each of `names` that is a path into a column of objects."""
    for name in names:
        column, *path = name.split(".")
        if path and name not in frame.columns and column in frame.columns:
            found = text_series(name, [_at(structured(text), path) for text in frame[column]])
            frame = frame.with_columns(found) if found.null_count() < len(found) else frame
    return frame


def _at(value: Any, path: list[str]) -> Any:
    for step in path:
        fields = value.items() if isinstance(value, dict) else ()
        value = next((inner for name, inner in fields if column_name(name) == step), None)
    return value


def without_field(column: pl.Series, path: list[str]) -> pl.Series:
    def rest(text: str | None) -> Any:
        holder = _at(value := structured(text), path[:-1])
        names = [name for name in holder if column_name(name) == path[-1]] if isinstance(holder, dict) else []
        for name in names:
            del holder[name]
        return value if names else text

    return text_series(column.name, list(map(rest, column)))
