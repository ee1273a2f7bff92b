"""CSV and TSV, as programs write them and as people type them."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import polars as pl

from trueup.domain.case import SHOWN
from trueup.domain.errors import InputError
from trueup.domain.names import column_name
from trueup.domain.scale import PASS_FAIL_WORDS, folded
from trueup.read.cells import Cells, Names, text_series
from trueup.read.grids import ROWS_SEARCHED, Header, find_header, records_of
from trueup.read.text import as_utf8, file_type, read_bytes

_SEPARATORS = ",;\t|"
_HEAD_BYTES = 65_536

# A spreadsheet runs a cell that starts so, unless an apostrophe leads. Plain numbers are harmless.
_FORMULA = r"'*\s*[-=+@\t\r]"
_NUMBER = r"^[-+]?\d+(\.\d+)?$"


def guard_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    risky = text.str.contains("^" + _FORMULA) & ~text.str.contains(_NUMBER)
    return frame.with_columns(pl.when(risky).then(text.str.replace("^", "'")).otherwise(text))


def read_delimited(path: Path, names: Names) -> Cells:
    data = as_utf8(read_bytes(path), path, keep_line_ends=True)
    frame, skipped = _records(data, "\t" if file_type(path) == ".tsv" else ",", names, str(path))
    if _is_our_export(frame.columns):
        guarded = [c for c in frame if c.dtype == pl.String and c.str.starts_with("'").any()]
        frame = frame.with_columns(column.str.replace(f"^'({_FORMULA})", "${1}") for column in guarded)
    return Cells(frame, skipped)


def _is_our_export(columns: list[str]) -> bool:
    """Tell the tables of `label`, `probe` and `judge`. In any other, a leading apostrophe is the user's text."""
    only_verdicts = "verdict" in columns and not any(name in columns for name in SHOWN)
    return only_verdicts or "labelled_by" in columns or "twin_of" in columns


def _records(written: bytes, usual_mark: str, names: Names, source: str) -> Cells:
    data = written.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    marks = dict.fromkeys(usual_mark + _SEPARATORS)
    heads = {mark: list(islice(_rows(head, mark, padded=True), ROWS_SEARCHED)) for mark in marks}
    found = {mark: find_header(rows, names.known) for mark, rows in heads.items()}
    mark = max(found, key=lambda mark: _merit(found[mark], mark == usual_mark))
    if not heads[mark]:
        return Cells(pl.DataFrame())
    above = found[mark].above
    header = heads[mark][above]
    # Programs put a lone quotation mark only at the edge of a cell. A search that starts at one is quick.
    typed = b'"' in data and bool(re.search(f'"[^{mark}\n"](?<=[^{mark}\n"]..)'.encode(), data))
    quoted = not typed or _quotes_enclose(data, mark, source)
    if quoted and _mixes_line_ends(written):
        data = _with_plain_row_ends(written, mark)
    grid = None if above or (typed and quoted) else _read_at_once(data, mark, quoted)
    if grid is None:
        # A last row of our own comes back alone unless an open quote has swallowed it.
        text = data.decode() + "\n\0"
        rows = list(_rows(text, mark, quoted=quoted, padded=typed and quoted and f'{mark} "' in text))
        if rows.pop() != ["\0"]:
            raise InputError(f"{source}, row {len(rows) + 1}: a quotation mark is never closed")
        grid = _checked(rows[above + 1 :], header, above + 2, mark, source)
    return records_of(grid, heads[mark], found[mark], names, source)


def _merit(header: Header, usual_mark: bool) -> tuple[int, ...]:
    """Prefer the earliest of good headers, since a cell may hold a table of its own with another separator."""
    good = 2 if usual_mark and header.all_known else min(header.known, 2)
    return good, -header.above, header.known, header.width


def _mixes_line_ends(data: bytes) -> bool:
    """Git and editors convert all of a file's line ends at once. So only a mixture shows that a cell has its own."""
    if b"\r" not in data:
        return False
    pairs = data.count(b"\r\n")
    return sum(count > 0 for count in (pairs, data.count(b"\r") - pairs, data.count(b"\n") - pairs)) > 1


def _with_plain_row_ends(data: bytes, mark: str) -> bytes:
    quoted_or_end = f'(?<![^{mark}\r\n])( *+"(?:[^"]++|"")*+")|\r\n?'
    return re.sub(quoted_or_end.encode(), lambda found: found[1] or b"\n", data)


def _rows(text: str, mark: str, *, quoted: bool = True, padded: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text), delimiter=mark, quotechar='"' if quoted else None, skipinitialspace=padded)


def _quotes_enclose(data: bytes, mark: str, source: str) -> bool:
    """Whether quotation marks enclose cells, or are all part of the text. Half of each would change the text."""
    if not re.search(f'"(?:(?<![^{mark}\n]")|(?<=[{mark} ] "))'.encode(), data):
        return False
    cells = f'(?:(?: *+"(?:[^"]++|"")*+" *+|(?! *")[^{mark}\n]*+)(?:[{mark}\n]|\\Z))*+'
    if not (sound := re.match(cells.encode(), data)) or sound.end() == len(data):
        return True
    if mark == "\t" and len({line.count(b"\t") for line in io.BytesIO(data) if line.strip()}) == 1:
        return False
    row = sum(1 for _ in _rows(data[: sound.end()].decode() + ".", mark, padded=True))
    raise InputError(
        f"{source}, row {row}: a cell starts with a quotation mark, but does not end with it. "
        'Put the whole cell in quotation marks, and write each one inside it twice ("").'
    )


def _read_at_once(data: bytes, mark: str, quoted: bool) -> pl.DataFrame | None:
    """Many times faster than by row. None where a row is too long or too short, since polars cannot say which."""
    with suppress(pl.exceptions.PolarsError):
        grid = pl.read_csv(
            data, separator=mark, has_header=False, infer_schema=False, quote_char='"' if quoted else None
        )
        if unfinished := grid.to_series(-1).null_count():
            unfinished -= grid.select(pl.all_horizontal(pl.all().is_null()).sum()).item()
        if not unfinished or unfinished <= data.count(f"{mark}\n".encode()) + data.endswith(mark.encode()):
            return grid.slice(1)
    return None


def _checked(rows: list[list[str]], header: list[str], first_row: int, mark: str, source: str) -> pl.DataFrame:
    width, before = len(header), header
    # What stands alone at the end, after a blank row, is a note.
    last = next((place for place in reversed(range(len(rows))) if len(rows[place]) > 1), 0)
    notes = next((place for place in range(last, len(rows)) if not rows[place]), len(rows))
    for place, row in enumerate(rows):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{source}, row {first_row + place}: {len(row)} cells under {width} column names. "
                f"Put text that holds {mark!r} in double quotes."
            )
        if 0 < len(row) < width and place < notes and _continues(before, row, header):
            raise InputError(
                f"{source}, row {first_row + place}: this looks like the rest of the row above. Put text that "
                f"holds a line break in double quotes, or give this row all {width} cells."
            )
        before = row or before
    cells = ([row[place] or None if place < len(row) else None for row in rows] for place in range(width))
    return pl.DataFrame([text_series(str(place), column) for place, column in enumerate(cells)])


def _continues(before: list[str], row: list[str], header: list[str]) -> bool:
    """A short row may only lack its empty cells. After a cell of text, a line of prose or a label too early is more."""
    names = list(map(column_name, header))
    if before is header or names[min(len(before), len(names)) - 1] not in (*SHOWN, "reason"):
        return False
    if len(row) == 1:
        return " " in row[0].strip() and (names[0] not in SHOWN or len(before) < len(names))
    completes = len(before) + len(row) - 1 == len(names)
    moved = zip(names[len(before) :], row[1:], strict=False)
    return completes and any(name in ("label", "verdict") and folded(cell) in PASS_FAIL_WORDS for name, cell in moved)
