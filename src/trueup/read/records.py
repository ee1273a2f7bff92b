"""JSON, JSON Lines and YAML: lists of named records."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from trueup.domain.errors import InputError
from trueup.domain.limits import require_cells
from trueup.read.cells import ROW, from_records, merged_spellings
from trueup.read.documents import load_json

_LINES_SAMPLED = 1000


def from_json_lines(data: bytes, source: str) -> pl.DataFrame:
    place, lines = f"{source}, line", data.count(b"\n") + (not data.endswith(b"\n"))
    try:
        frame = _as_text(data, _names(data, _LINES_SAMPLED), lines, source)
        # Looking for keys in every line takes twice as long as reading, so it is done only if some may be unread.
        if frame.height > _LINES_SAMPLED and _colons_read(frame) != data.count(b":"):
            names = _names(data, None)
            frame = frame if names == frame.columns else _as_text(data, names, lines, source)
        # Polars reads half an emoji as NUL, and cannot say which line was bad or blank.
        if frame.height == lines and not any(column.str.contains("\0", literal=True).any() for column in frame):
            return merged_spellings(frame.with_row_index(ROW, 1), place)
    except pl.exceptions.PolarsError:
        pass
    return from_records(json_lines(data, source), place)


def json_lines(data: bytes, source: str) -> Iterator[tuple[int, Any]]:
    """Each record with its line, parsed only when it is asked for."""
    for row, line in enumerate(io.BytesIO(data), 1):
        if (text := line.decode().removesuffix("\n")).strip():
            yield row, load_json(text, source, row)


def from_document(document: Any, source: str) -> pl.DataFrame:
    """A list of records, bare or under one key such as `cases`."""
    if isinstance(document, dict):
        lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        is_one_record = bool(document.keys() & {"output", "output_a", "messages", "verdict"})
        document = [document] if is_one_record else lists[0] if len(lists) == 1 else document
    if not isinstance(document, list | None):
        raise InputError(f"{source}: expected a list of records, each with named fields")
    records = ((row, record) for row, record in enumerate(document or [], 1) if record is not None)
    return from_records(records, f"{source}, record")


def _colons_read(frame: pl.DataFrame) -> int:
    """One after the key of each cell, and those inside it."""
    return sum(column.count() + int(column.str.count_matches(":", literal=True).sum()) for column in frame)


def _names(data: bytes, lines: int | None) -> list[str]:
    return pl.scan_ndjson(io.BytesIO(data), infer_schema_length=lines).collect_schema().names()


def _as_text(data: bytes, names: list[str], lines: int, source: str) -> pl.DataFrame:
    require_cells(lines, len(names), source)
    return pl.read_ndjson(data, schema=dict.fromkeys(names, pl.String))
