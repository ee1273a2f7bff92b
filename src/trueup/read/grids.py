"""What CSV files and spreadsheets share: a grid in which the header, and the end of the records, have to be found."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from trueup.domain.errors import InputError
from trueup.domain.scale import UNDECIDED, folded, number
from trueup.domain.table_options import column_name
from trueup.read.cells import ROW

ROWS_SEARCHED = 30
_SUMS = re.compile(r"```|((grand )?totals?|sum|average|avg|mean):?", re.IGNORECASE)


class Header(NamedTuple):
    known: int
    """How many of its names are ours."""
    width: int
    above: int
    """The rows of titles over it."""


def find_header(rows: Sequence[Sequence[str | None]], known: Collection[str]) -> Header:
    names = [[column_name(cell) for cell in row if cell and cell.strip()] for row in rows]
    headers = (Header(sum(name in known for name in row), len(row), place) for place, row in enumerate(names))
    return max(headers, key=lambda header: (header.known, header.width > 0), default=Header(0, 0, 0))


def records_of(grid: pl.DataFrame, header: Sequence[str | None], first_row: int, source: str) -> pl.DataFrame:
    """`grid` is all that stands under the header."""
    columns: dict[str, pl.Series] = {}
    for place, (title, cells) in enumerate(zip(header, grid.iter_columns(), strict=False), 1):
        name, column = column_name(title or ""), cells.replace("", None)
        if name in columns:
            raise InputError(f"{source}, row {first_row - 1}: two columns are named {name!r}")
        if name or column.null_count() < len(column):
            columns[name or f"column {place}"] = column
    frame = pl.DataFrame(columns).with_row_index(ROW, first_row)
    return _without_footer(_without_headers(frame, [title for title in header if title and title.strip()]))


def _without_headers(frame: pl.DataFrame, titles: list[str]) -> pl.DataFrame:
    """Files that were joined end to end repeat their header."""
    if len(titles) < 2 or not (again := frame[column_name(titles[-1])] == titles[-1]).any():
        return frame
    for title in titles:
        again &= frame[column_name(title)].str.strip_chars_start("\ufeff") == title
    return frame.filter(~again.fill_null(False))


def _without_footer(frame: pl.DataFrame) -> pl.DataFrame:
    """Rows of sums, the end of a pasted code block, and notes that a blank row sets apart, are no records."""
    end = frame.height
    for place in range(frame.height - 1, max(frame.height - ROWS_SEARCHED, 0), -1):
        cells = [cell.strip() for cell in frame.row(place)[1:] if cell and cell.strip()]
        figures = all(number(cell.removesuffix("%")) is not None or folded(cell) in UNDECIDED for cell in cells[1:])
        if not cells or (_SUMS.fullmatch(cells[0]) and figures):
            end = place
        elif not (len(cells) == 1 and " " in cells[0] and frame.columns[1] == "id" and frame.row(place)[1]):
            break
    return frame.head(end)
