"""What CSV files and spreadsheets share: a grid in which the header, and the end of the records, have to be found."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from trueup.domain.case import WORK
from trueup.domain.errors import InputError
from trueup.domain.scale import PASS, PASS_FAIL_WORDS, UNDECIDED, folded, number
from trueup.domain.table_options import column_name
from trueup.read.cells import ROW

ROWS_SEARCHED = 30
_SUMS = re.compile(r"```|((grand )?totals?|sum|average|avg|mean):?", re.IGNORECASE)
_AS_FIGURES = {word: str(int(means == PASS)) for word, means in PASS_FAIL_WORDS.items()}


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
    end, summed = None, False
    for place in range(max(frame.height - ROWS_SEARCHED, 0) + 1, frame.height):
        row = frame.row(place, named=True)
        cells = {name: cell.strip() for name, cell in row.items() if name != ROW and cell and cell.strip()}
        if not cells or (end and [*cells] == ["id"] == frame.columns[1:2] and " " in cells["id"]):
            end = end or place
        elif _looks_like_sums(*cells.values()) and (summed or _sums_up(cells, frame.head(place))):
            end, summed = end or place, True
        else:
            end, summed = None, False
    return frame.head(end or frame.height)


def _looks_like_sums(word: str, *figures: str) -> bool:
    return bool(_SUMS.fullmatch(word)) and all(_figure(its) is not None or folded(its) in UNDECIDED for its in figures)


def _sums_up(cells: dict[str, str], above: pl.DataFrame) -> bool:
    """A case may be named `sum` or be rated `average`, so only a spreadsheet's own word is taken on trust."""
    (column, word), *figures = cells.items()
    if word == "```":
        return not figures
    if word.startswith(("Total", "TOTAL", "Grand", "GRAND")) and column not in WORK:
        return True
    return any(_is_result(cell, above[name], word[0] in "AaMm") for name, cell in figures)


def _is_result(cell: str, column: pl.Series, of_mean: bool) -> bool:
    """Whether `cell` is the column's mean, or else its sum or count, to the digits that it shows."""
    counts = column.drop_nulls().value_counts(name="#rows").rows()
    values = [
        (value, rows) for text, rows in counts if (value := _figure(_AS_FIGURES.get(folded(text), text))) is not None
    ]
    total, filled = sum(value * rows for value, rows in values), sum(rows for _, rows in values)
    results = [total, column.count()] if not of_mean else [total / filled] if filled else []
    decimals = len(cell.replace(",", ".").rstrip("%").partition(".")[2]) + 2 * cell.endswith("%")
    if (shown := _figure(cell)) is None or (not decimals and any(shown == value for value, _ in values)):
        return False
    return any(abs(shown - result) <= (0.51 / 10**decimals if decimals else 1e-9) for result in results)


def _figure(text: str) -> float | None:
    value = number(text.removesuffix("%"))
    return value / 100 if value and text.endswith("%") else value
