"""JSON, JSON Lines and YAML: lists of named records."""

import io
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from trueup.domain.errors import InputError
from trueup.read.cells import ROW, from_records, merged_spellings
from trueup.read.documents import load_json

_LINE = re.compile(r".*\n|.+")


def from_json_lines(text: str, source: str) -> pl.DataFrame:
    data = text.encode()
    place = f"{source}, line"
    try:
        names = pl.scan_ndjson(io.BytesIO(data), infer_schema_length=None).collect_schema()
        frame = pl.read_ndjson(data, schema=dict.fromkeys(names, pl.String))
        # Polars reads half an emoji as NUL, and cannot say which line was bad or blank.
        if frame.height == data.count(b"\n") + (not data.endswith(b"\n")) and not _half_emoji(data, frame):
            return merged_spellings(frame.with_row_index(ROW, 1), place)
    except pl.exceptions.PolarsError:
        pass
    return from_records(json_lines(text, source), place)


def json_lines(text: str, source: str) -> Iterator[tuple[int, Any]]:
    """Each record with its line, parsed only when it is asked for."""
    for row, line in enumerate(_LINE.finditer(text), 1):
        if line[0].strip():
            yield row, load_json(line[0].removesuffix("\n"), source, row)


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


def _half_emoji(data: bytes, frame: pl.DataFrame) -> bool:
    return b"\\u" in data and any(column.str.contains("\0", literal=True).any() for column in frame)
