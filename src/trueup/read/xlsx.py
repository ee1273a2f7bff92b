"""Spreadsheets: the sheet that holds the table, with its merged cells filled in."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import fastexcel
import polars as pl

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.limits import MOST_CELLS, require_bytes, require_cells
from trueup.read.cells import Cells, Names
from trueup.read.grids import ROWS_SEARCHED, find_header, records_of
from trueup.read.text import read_bytes

_HEAD_BYTES = 4096
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*><(?!/)')
_MERGED_DOWN = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,9}):[A-Z]{1,3}(\d{1,9})"')
# fastexcel names what is damaged, and only an .xlsx file has these parts.
_NO_XLSX = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, KeyError, ElementTree.ParseError)


def read_workbook(path: Path, names: Names) -> Cells:
    """Read the sheet that has most of the columns that we know."""
    _require_modest(data := read_bytes(path), path)
    try:
        book = fastexcel.read_excel(data)
        sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        grids = {sheet: sheet.to_polars() for sheet in sheets}
    except fastexcel.FastExcelError as error:
        raise InputError(f"{path}: not a spreadsheet that can be read: {str(error).splitlines()[0]}") from None
    headers = {sheet: find_header(grid.head(ROWS_SEARCHED).rows(), names.known) for sheet, grid in grids.items()}
    sheet, *others = sorted(sheets, key=lambda sheet: headers[sheet][:2], reverse=True)
    grid, header = grids[sheet], headers[sheet]
    ours, width, above = header[:3]
    # One known name is soon met with in a sheet of notes.
    if others and ours == headers[others[0]].known > 0 and (ours > 1 or width == headers[others[0]].width):
        both = f"{sheet.name!r} and {others[0].name!r}"
        raise InputError(f"{path}: the sheets {both} could both be the table. Save one as its own file.")
    if grid.is_empty():
        return Cells(grid)
    columns = {column.absolute_index + 1: grid[column.name] for column in sheet.selected_columns}
    for column, top, bottom in _merged(data, sheet.name):
        if column in columns and above + 1 < top < min(bottom, grid.height):
            columns[column].scatter(range(top, min(bottom, grid.height)), columns[column][top - 1])
    body = pl.DataFrame(list(columns.values())).slice(above + 1)
    frame, skipped = records_of(body, grid.head(above + 1).rows(), header, names, str(path))
    unread = [shown(other.name) for other in sheets if other is not sheet and not grids[other].is_empty()]
    if unread:
        skipped += (f"{len(unread)} other sheet{'s' if len(unread) > 1 else ''} ({listed(unread)})",)
    return Cells(frame, skipped)


def _merged(data: bytes, name: str) -> Iterator[tuple[int, int, int]]:
    """The column, first row and last row of each merged cell, counted from 1. Only its first row holds the value."""
    with contextlib.suppress(*_NO_XLSX), zipfile.ZipFile(io.BytesIO(data)) as archive:
        book = ElementTree.XML(archive.read("xl/workbook.xml"))
        links = ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
        files = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
        for sheet in book.iterfind(".//{*}sheet"):
            for key, link in sheet.items():
                if sheet.get("name") == name and key.endswith("}id"):
                    for letters, top, bottom in _MERGED_DOWN.findall(archive.read(f"xl/{files[link]}")):
                        yield _column(letters), int(top), int(bottom)


def _require_modest(data: bytes, path: Path) -> None:
    """A sheet is read as one rectangle, so a stray value in a far corner can ask for billions of cells."""
    with contextlib.suppress(*_NO_XLSX), zipfile.ZipFile(io.BytesIO(data)) as archive:
        require_bytes(sum(entry.file_size for entry in archive.infolist()), path, packed=True)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    stated = _LAST_CELL.findall(head := sheet.read(_HEAD_BYTES))
                    rows, columns = _extent(stated)
                    # The stated range takes in cells that are only formatted, which cost nothing.
                    if not stated or rows * columns > MOST_CELLS:
                        require_cells(*_extent(_FILLED_CELL.findall(head + sheet.read())), path)


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    columns = {letters for letters, _ in cells}
    return max((int(row) for _, row in cells), default=0), max(map(_column, columns), default=0)


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))
