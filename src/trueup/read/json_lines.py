"""JSON Lines, with exactly the cells that the same records give from JSON."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import polars as pl

from trueup.domain.limits import require_cells
from trueup.read.cells import ROW, Cells, RecordReader, cell, merged_spellings
from trueup.read.documents import load_json

_BATCH_BYTES = 2**22
_LINES_SAMPLED = 100
_MOST_FLAT_KEYS = 50
_TWO_LINES = re.compile(rb"\s*\{.*\}[ \t]*\n\s*\{")
_OPENS_A_DOCUMENT = re.compile(rb"\s*(\[|\{[ \t]*\n)")

# What polars reads as Python does. It differs on nested values, half characters, repeated keys and long numbers.
_PLAIN_KEY = re.compile(r"[\w .-]+", re.ASCII)
_HEX = "[0-9a-fA-F]"
_WHOLE_CHARACTER = rf"\\u(?:[0-9a-cA-CefEF]{_HEX}|[dD][0-7]|[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]){_HEX}{{2}}"
_STRING = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|{_WHOLE_CHARACTER})*"'
_INTEGER = "-?(?:0|[1-9][0-9]{0,14})"
_TEXT = f"(?:{_STRING}|{_INTEGER}|true|false|null)"
_NUMBER = rf"(?:{_INTEGER}(?:\.[0-9]{{1,20}})?(?:[eE]-[0-9]{{1,2}})?|null)"


def holds_lines(data: bytes, ending: str) -> bool:
    """Tell JSON Lines from JSON. People give either form either ending."""
    return not _OPENS_A_DOCUMENT.match(data) if ending in (".jsonl", ".ndjson") else bool(_TWO_LINES.match(data))


def json_lines(data: bytes, source: str, first_line: int = 1) -> Iterator[tuple[int, Any]]:
    """Yield each record with its line, parsed only when it is asked for."""
    for row, line in enumerate(io.BytesIO(data), first_line):
        text = line.decode().removesuffix("\n")
        if text.strip():
            yield row, load_json(text, source, row)


def from_json_lines(data: bytes, source: str) -> Cells:
    """Read a batch at a time, since records take many times the memory of their cells."""
    reader, stream = RecordReader(source, "line"), io.BytesIO(data)
    frames, first_line = [reader.frame([])], 1
    while batch := stream.read(_BATCH_BYTES) + stream.readline():
        flat = _read_flat(batch, source, first_line)
        if flat is None:
            frames.append(reader.frame(json_lines(batch, source, first_line)))
        else:
            frames.append(merged_spellings(flat.with_row_index(ROW, first_line), reader.place))
        first_line += batch.count(b"\n")
        names = {name for frame in frames for name in frame.columns} - {ROW}
        require_cells(sum(frame.height for frame in frames), len(names), source)
    return Cells(pl.concat(frames, how="diagonal"), reader.skipped)


def _read_flat(batch: bytes, source: str, first_line: int) -> pl.DataFrame | None:
    """Read with polars, which is many times quicker, if every line has the flat shape of the first few."""
    sample = [record for _, record in islice(json_lines(batch, source, first_line), _LINES_SAMPLED)]
    if not all(isinstance(record, dict) for record in sample):
        return None
    names = list(dict.fromkeys(name for record in sample for name in record))
    if not 0 < len(names) <= _MOST_FLAT_KEYS or not all(map(_PLAIN_KEY.fullmatch, names)):
        return None
    fractions = {name for record in sample for name, value in record.items() if isinstance(value, float)}
    first, *others = (f'"{re.escape(name)}": ?{_NUMBER if name in fractions else _TEXT}' for name in names)
    # Keys come in one order, so none can be repeated or unread.
    line = r"\{" + first + "".join(f"(?:, ?{other})?" for other in others) + r"\}"
    if not pl.Series([batch.decode()]).str.contains(rf"\A(?:{line}(?:\n|\z))+\z").item():
        return None
    frame = pl.read_ndjson(batch, schema={name: pl.Float64 if name in fractions else pl.String for name in names})
    return frame.with_columns(_spelled(frame[name]) for name in fractions)


def _spelled(numbers: pl.Series) -> pl.Series:
    values = numbers.drop_nulls().unique()
    return numbers.replace_strict(values, [cell(value) for value in values], default=None, return_dtype=pl.String)
