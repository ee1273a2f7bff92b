"""Fields inside the cells of a table, named as `feedback_source.type` or `judgments[0].decision`."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from trueup.domain.case import nested
from trueup.domain.errors import listed, suggestion
from trueup.domain.paths import EVERY, MISSING, is_index, same_key, split_path, value_at
from trueup.read.cells import ROW, text_series

_CELLS_DESCRIBED = 100


def column_at(frame: pl.DataFrame, path: str) -> pl.Series | None:
    """Gives the column of this name, or what the path finds in each row. None if it finds nothing in any."""
    if (place := split_path(path, frame.columns)) is None:
        return None
    column, steps = place
    if not steps:
        return frame[column]
    found = [value_at(nested(text), steps) for text in frame[column]]
    if all(value is MISSING for value in found):
        return None
    return text_series(path, [None if value is MISSING else value for value in found])


def dead_end(frame: pl.DataFrame, path: str, source: str) -> str:
    """Says where a name or path that finds nothing goes astray."""
    columns = [name for name in frame.columns if name != ROW]
    if (place := split_path(path, columns)) is None:
        return f".{suggestion(path, columns)} {source} has: {listed(columns)}"
    reached, steps = place
    values = [nested(text) for text in frame[reached].drop_nulls().head(_CELLS_DESCRIBED)]
    for step in steps:
        further = [found for value in values if (found := value_at(value, [step])) is not MISSING]
        if not further:
            break
        reached, values = f"{reached}[{step}]" if is_index(step) else f"{reached}.{step}", further
    if keys := dict.fromkeys(key for value in values if isinstance(value, dict) for key in value):
        return f". In {source}, {reached} has the keys: {listed(keys)}"
    if lengths := [len(value) for value in values if isinstance(value, list)]:
        return f". In {source}, {reached} is a list of at most {max(lengths)}, whose first item is {reached}[0]"
    return f". In {source}, {reached} holds no objects or lists"


def without_field(column: pl.Series, steps: Sequence[str]) -> pl.Series:
    """Takes what the steps lead to out of every cell. A list that they give no index for stands for all its items."""
    return rewritten(column, lambda value: _without(value, steps))


def rewritten(column: pl.Series, change: Callable[[Any], Any]) -> pl.Series:
    """Changes the lists and objects of a column. A cell that stays the same keeps its own spelling."""

    def cell(text: str | None) -> Any:
        value = nested(text)
        changed = change(value) if isinstance(value, list | dict) else value
        return text if changed is value or changed == value else changed

    return text_series(column.name, list(map(cell, column)))


def _without(value: Any, steps: Sequence[str]) -> Any:
    step, *later = steps
    if isinstance(value, str):  # JSON that was written into a string of other JSON.
        inner = nested(value)
        rest = value if isinstance(inner, str) else _without(inner, steps)
        return value if rest == inner else rest
    if isinstance(value, dict):
        if not later:
            return {key: part for key, part in value.items() if not same_key(key, step)}
        return {key: _without(part, later) if same_key(key, step) else part for key, part in value.items()}
    if not isinstance(value, list):
        return value
    if not is_index(step):
        return [_without(item, steps) for item in value]
    meant = range(len(value)) if step == EVERY else (int(step), int(step) + len(value) * (int(step) < 0))
    if not later:
        return [item for place, item in enumerate(value) if place not in meant]
    return [_without(item, later) if place in meant else item for place, item in enumerate(value)]


def lacks(frame: pl.DataFrame, path: str) -> pl.Series:
    """For each row, whether the path leads nowhere, as against to a null."""
    column, steps = split_path(path, frame.columns) or (path, [])
    return pl.Series([value_at(nested(text), steps) is MISSING for text in frame[column]])
