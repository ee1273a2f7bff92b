"""JSON, JSON Lines and YAML: lists of named records."""

import io
from pathlib import Path
from typing import Any

import polars as pl

from trueup.domain.errors import InputError
from trueup.read.cells import ROW, from_records, merged_spellings
from trueup.read.documents import load_json
from trueup.read.text import read_text


def read_json_lines(path: Path) -> pl.DataFrame:
    data = read_text(path).encode()
    place = f"{path}, line"
    try:
        names = pl.scan_ndjson(io.BytesIO(data), infer_schema_length=None).collect_schema()
        frame = pl.read_ndjson(data, schema=dict.fromkeys(names, pl.String))
        # Polars reads half an emoji as NUL, and cannot say which line was bad or blank.
        if frame.height == data.count(b"\n") + (not data.endswith(b"\n")) and not _half_emoji(data, frame):
            return merged_spellings(frame.with_row_index(ROW, 1), place)
    except pl.exceptions.PolarsError:
        pass
    lines = enumerate(data.decode().split("\n"), 1)
    return from_records(((row, load_json(line, str(path), row)) for row, line in lines if line.strip()), place)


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
