"""JSON, JSON Lines and YAML: lists of named records."""

import io
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from trueup.domain.errors import InputError
from trueup.domain.limits import require_cells
from trueup.domain.table_options import column_name
from trueup.read.cells import ROW, from_records, merged_spellings
from trueup.read.documents import load_json

_LINES_SAMPLED = 1000
_BLANK_END = 100
_TWO_LINES = re.compile(rb"\s*\{.*\}[ \t]*\n\s*\{")
_OPENS_A_DOCUMENT = re.compile(rb"\s*(\[|\{[ \t]*\n)")
_ONE_RECORD = {"output", "output_a", "messages", "verdict"}


def holds_lines(data: bytes, ending: str) -> bool:
    """Whether this is JSON Lines. People give either form either ending."""
    return not _OPENS_A_DOCUMENT.match(data) if ending in (".jsonl", ".ndjson") else bool(_TWO_LINES.match(data))


def from_json_lines(data: bytes, source: str) -> pl.DataFrame:
    end = data[-_BLANK_END:]
    place, lines = f"{source}, line", data.count(b"\n", 0, len(data) - len(end) + len(end.rstrip())) + 1
    try:
        frame = _as_text(data, _names(data, _LINES_SAMPLED), lines, source)
        # Looking for keys in every line takes twice as long as reading, so it is done only if some may be unread.
        if frame.height > _LINES_SAMPLED and _colons_read(frame) != data.count(b":"):
            names = _names(data, None)
            frame = frame if names == frame.columns else _as_text(data, names, lines, source)
        # Polars reads half an emoji as NUL, and cannot say which line was bad or blank.
        cut = b"\\" in data and any(column.str.contains("\0", literal=True).any() for column in frame)
        if frame.height == lines and not cut:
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
    if isinstance(document, dict) and (turned := _from_columns(document)):
        document = turned
    elif isinstance(document, dict):
        lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        document = [document] if document.keys() & _ONE_RECORD else lists[0] if len(lists) == 1 else document
    if not isinstance(document, list | None):
        raise InputError(f"{source}: expected a list of records, each with named fields")
    records = ((row, record) for row, record in enumerate(document or [], 1) if record is not None)
    return from_records(records, f"{source}, record")


def _from_columns(document: dict[Any, Any]) -> list[dict[Any, Any]]:
    """Data frames are written column by column: each a list, or an object with the same keys as the others."""
    parts = [dict(enumerate(part)) if isinstance(part, list) else part for part in document.values()]
    # One record's work may be a list, but its id, label and verdict are not. Nor are its keys row numbers.
    numbered = all(isinstance(part, dict) and all(str(key).isdecimal() for key in part) for part in document.values())
    plain = (document and numbered) or {"id", "label", "verdict"} & {column_name(str(name)) for name in document}
    if not (plain and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)):
        return []
    return [{name: part[row] for name, part in zip(document, parts, strict=True)} for row in parts[0]]


def _colons_read(frame: pl.DataFrame) -> int:
    """One after the key of each cell, and those inside it."""
    return sum(column.count() + int(column.str.count_matches(":", literal=True).sum()) for column in frame)


def _names(data: bytes, lines: int | None) -> list[str]:
    return pl.scan_ndjson(io.BytesIO(data), infer_schema_length=lines).collect_schema().names()


def _as_text(data: bytes, names: list[str], lines: int, source: str) -> pl.DataFrame:
    require_cells(lines, len(names), source)
    return pl.read_ndjson(data, schema=dict.fromkeys(names, pl.String))
