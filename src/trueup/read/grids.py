"""What CSV files and spreadsheets share: a grid in which the header, and the end of the records, have to be found."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from trueup.domain.case import SHOWN
from trueup.domain.errors import InputError, shown
from trueup.domain.names import column_name
from trueup.domain.scale import BLANKS, folded, number
from trueup.read.cells import ROW, Cells, Names, rows_phrase

ROWS_SEARCHED = 30
_SUMS = re.compile(r"((grand )?totals?|sum|average|avg|mean|overall)( score| \(.*\))?:?", re.IGNORECASE)
_AFTER_SUMS = re.compile(r"(median|count|min|max|sd|std|stdev|std dev|pass rate):?", re.IGNORECASE)
_FENCE = "```"


class Header(NamedTuple):
    known: int
    """How many of its names are ours."""
    width: int
    above: int
    """The rows of titles over it."""
    rival: int | None = None
    """The place of an earlier row that could as well be the header."""

    @property
    def all_known(self) -> bool:
        return self.known == self.width > 0


def find_header(rows: Sequence[Sequence[str | None]], known: Collection[str]) -> Header:
    names = [[column_name(cell) for cell in _filled(row)] for row in rows]
    headers = [Header(sum(name in known for name in row), len(row), place) for place, row in enumerate(names)]
    best = max(headers, key=lambda header: (header.known, header.width > 0), default=Header(0, 0, 0))
    # A case's cells may be words such as `context`. A title is narrower than the table, or set apart from it.
    for earlier in headers[: best.above]:
        if earlier.width < best.width or not (earlier.all_known or names[earlier.above + 1]):
            continue
        if earlier.all_known or best.known == 1 < best.width:
            return earlier
        if earlier.known:
            return best._replace(rival=earlier.above)
    return best


def records_of(
    grid: pl.DataFrame, head: Sequence[Sequence[str | None]], header: Header, names: Names, source: str
) -> Cells:
    """Name the columns of `grid`, which is all that stands under the header. `head` is the file's first rows."""
    titles, header_row = head[header.above], header.above + 1
    if header.rival is not None:
        raise InputError(
            f"{source}: rows {header.rival + 1} and {header_row} could both be the header. "
            "Delete any rows above the header, or save the table as JSON Lines."
        )
    columns: dict[str, pl.Series] = {}
    for place, (title, cells) in enumerate(zip(titles, grid.iter_columns(), strict=False), 1):
        name, column = column_name(title or ""), cells.replace("", None)
        if name in columns:
            raise InputError(f"{source}, row {header_row}: two columns are named {name!r}")
        if name or column.null_count() < len(column):
            columns[name or f"column {place}"] = column
    frame = pl.DataFrame(columns).with_row_index(ROW, header_row + 1)
    above = {row: _filled(cells) for row, cells in enumerate(head[: header.above], 1) if _filled(cells)}
    repeats = _repeated_headers(frame, _filled(titles))
    frame = _without(frame, repeats)
    footers = _footers(frame, names, source, fenced=any(cells[0].startswith(_FENCE) for cells in above.values()))
    skipped = (
        *rows_phrase("title row", list(above)),
        *rows_phrase("repeated header", repeats),
        *rows_phrase("footer row", footers),
    )
    return Cells(_without(frame, footers), skipped)


def _filled(row: Sequence[str | None]) -> list[str]:
    return [cell for cell in row if cell and cell.strip()]


def _without(frame: pl.DataFrame, rows: list[int]) -> pl.DataFrame:
    return frame.filter(~frame[ROW].is_in(rows)) if rows else frame


def _repeated_headers(frame: pl.DataFrame, titles: list[str]) -> list[int]:
    """Find the header again, where files were joined end to end."""
    titles = [title for title in titles if column_name(title)]
    if len(titles) < 2:
        return []
    again = frame.filter(frame[column_name(titles[-1])] == titles[-1])
    for title in titles:
        again = again.filter(again[column_name(title)].str.strip_chars_start("\ufeff") == title)
    return again[ROW].to_list()


def _footers(frame: pl.DataFrame, names: Names, source: str, *, fenced: bool) -> list[int]:
    """Find the last rows that cannot be cases, and refuse one that could be either a case or a sum."""
    last: list[tuple[int, dict[str, str]]] = []
    set_apart = False
    for row in frame.tail(ROWS_SEARCHED).iter_rows(named=True):
        cells = {name: cell.strip() for name, cell in row.items() if name != ROW and cell and cell.strip()}
        is_note = set_apart and [*cells] == ["id"] == frame.columns[1:2] and " " in cells["id"]
        closes_fence = fenced and [*cells.values()] == [_FENCE]
        if not cells:
            set_apart = True
        elif is_note or closes_fence or _may_be_sums(cells, names, follows=bool(last)):
            last.append((row[ROW], cells))
            set_apart = True
        else:
            last, set_apart = [], False
    if not last:
        return []
    body = frame.filter(frame[ROW] < last[0][0])
    has_work = any(body[name].is_not_null().any() for name in names.work if name in body.columns)
    footers: list[int] = []
    for place, cells in last:
        column, word = next(iter(cells.items()))
        if not _may_be_sums(cells, names, follows=True):
            footers.append(place)
        elif (body[column] == word).any():  # It is one of the column's values, such as the rating `average`.
            footers.clear()
        # A case named `sum` may have an empty output. Spreadsheets start the word with a capital.
        elif has_work and word[0].isupper() and not cells.keys() & {*SHOWN}:
            footers.append(place)
        else:
            raise InputError(
                f"{source}, row {place}: {shown(word)} could be a case, or sum up the rows above. "
                "Delete the row if it sums up. If it is a case, move it above another case."
            )
    return footers


def _may_be_sums(cells: dict[str, str], names: Names, *, follows: bool) -> bool:
    word, *figures = cells.values()
    named = _SUMS.fullmatch(word) or (follows and _AFTER_SUMS.fullmatch(word))
    if not named or any(name in names.work for name in cells):
        return False
    return all(number(text.strip("$€£%")) is not None or folded(text) in BLANKS for text in figures)
