"""CSV, TSV and spreadsheets: grids in which the header has to be found."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

import polars as pl

from trueup.domain.errors import InputError
from trueup.domain.scale import number
from trueup.domain.table_options import column_name
from trueup.read.cells import ROW, text_series
from trueup.read.text import read_bytes, read_utf8

_SEPARATORS = ",;\t|"
_ROWS_SEARCHED = 30
_HEAD_BYTES = 65_536
_FOOTER = re.compile(r"```|(grand )?totals?:?", re.IGNORECASE)

# A spreadsheet runs a cell that starts so, unless an apostrophe leads. Plain numbers are harmless.
_FORMULA = r"'*\s*[-=+@\t\r]"
_NUMBER = r"^[-+]?\d+(\.\d+)?$"


def guard_formulas(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String)
    risky = text.str.contains("^" + _FORMULA) & ~text.str.contains(_NUMBER)
    return frame.with_columns(pl.when(risky).then(text.str.replace("^", "'")).otherwise(text))


def read_delimited(path: Path, known: Collection[str]) -> pl.DataFrame:
    """The apostrophe that guards a formula is no part of the cell."""
    frame = _read_delimited(path, known)
    guarded = [c for c in frame if c.dtype == pl.String and c.str.starts_with("'").any()]
    return frame.with_columns(column.str.replace(f"^'({_FORMULA})", "${1}") for column in guarded)


def _read_delimited(path: Path, known: Collection[str]) -> pl.DataFrame:
    data = read_utf8(path)
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    heads = {mark: list(islice(_rows(head, mark), _ROWS_SEARCHED)) for mark in _SEPARATORS}
    fits = {mark: _header(rows, known) for mark, rows in heads.items()}
    mark = max(fits, key=lambda mark: fits[mark][0])
    if not heads[mark]:
        return pl.DataFrame()
    above = fits[mark][1]
    header = heads[mark][above]
    # Polars is many times faster, but takes quotes only as programs write them and cannot name a bad row.
    if not above and f'{mark} "'.encode() not in data:
        try:
            grid = pl.read_csv(data, separator=mark, has_header=False, infer_schema=False)
            return _named(grid.slice(1), header, 2, str(path))
        except pl.exceptions.PolarsError:
            pass
    return _named(_read_by_row(data.decode(), mark, above + 1, len(header), path), header, above + 2, str(path))


def read_workbook(path: Path, known: Collection[str]) -> pl.DataFrame:
    """The sheet that has most of the columns that we know."""
    import fastexcel

    from trueup.read.workbook_size import require_modest

    require_modest(data := read_bytes(path), path)
    try:
        book = fastexcel.read_excel(data)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        ]
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path}: not a spreadsheet that can be read: {str(error).splitlines()[0]}") from None
    fits = [_header(sheet.head(_ROWS_SEARCHED).rows(), known) for sheet in sheets]
    best = max(range(len(sheets)), key=lambda place: fits[place][0])
    if rivals := [place for place, fit in enumerate(fits) if place != best and fit[0] == fits[best][0] > (1, 0)]:
        names = f"{book.sheet_names[best]!r} and {book.sheet_names[rivals[0]]!r}"
        raise InputError(f"{path}: the sheets {names} could both be the table. Save one as its own file.")
    sheet, above = sheets[best], fits[best][1]
    return _named(sheet.slice(above + 1), sheet.row(above), above + 2, str(path)) if sheet.height else sheet


def _rows(text: str, mark: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=f'{mark} "' in text)


def _header(rows: Sequence[Sequence[str | None]], known: Collection[str]) -> tuple[tuple[int, int], int]:
    """How well the best row serves as a header, and how many rows stand above it."""
    names = [[column_name(cell) for cell in row if cell and cell.strip()] for row in rows]
    matches = [sum(name in known for name in row) for row in names]
    above = max(range(len(rows)), key=lambda place: (matches[place], bool(names[place])), default=0)
    return ((matches[above], len(names[above])) if rows else (0, 0)), above


def _read_by_row(text: str, mark: str, skipped: int, width: int, path: Path) -> pl.DataFrame:
    # A last row of our own comes back alone unless an open quote has swallowed it.
    rows = list(islice(_rows(text + "\n\0", mark), skipped, None))
    if not rows or rows.pop() != ["\0"]:
        raise InputError(f"{path}, row {skipped + len(rows) + 1}: a quotation mark is never closed")
    for place, row in enumerate(rows, skipped + 1):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"{path}, row {place}: {len(row)} cells under {width} column names. "
                f"Put text that holds {mark!r} in double quotes."
            )
    cells = ([row[place] or None if place < len(row) else None for row in rows] for place in range(width))
    return pl.DataFrame([text_series(str(place), column) for place, column in enumerate(cells)])


def _named(grid: pl.DataFrame, header: Sequence[str | None], first_row: int, source: str) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}
    for place, (title, column) in enumerate(zip(header, grid.iter_columns(), strict=False), 1):
        name = column_name(title or "")
        if name in columns:
            raise InputError(f"{source}, row {first_row - 1}: two columns are named {name!r}")
        if name or column.replace("", None).null_count() < len(column):
            columns[name or f"column {place}"] = column.replace("", None)
    return _without_footer(pl.DataFrame(columns).with_row_index(ROW, first_row))


def _without_footer(frame: pl.DataFrame) -> pl.DataFrame:
    """A last row of sums, or the end of a pasted code block, is not a record."""
    for place in range(frame.height - 1, max(frame.height - _ROWS_SEARCHED, 0), -1):
        if cells := [cell.strip() for cell in frame.row(place)[1:] if cell and cell.strip()]:
            sums = _FOOTER.fullmatch(cells[0]) and all(number(cell) is not None for cell in cells[1:])
            return frame.head(place) if sums else frame
    return frame
