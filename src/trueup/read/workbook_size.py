"""Refuses a workbook that would fill the memory, before it is opened."""

import contextlib
import io
import re
import zipfile
import zlib
from pathlib import Path

from trueup.domain.limits import MOST_CELLS, require_bytes, require_cells

_HEAD_BYTES = 4096
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*><(?!/)')


def require_modest(data: bytes, path: Path) -> None:
    """A sheet is read as one rectangle, so a stray value in a far corner can ask for billions of cells."""
    # The reader names what is damaged, and an .xls file is no archive.
    unreadable = contextlib.suppress(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError)
    with unreadable, zipfile.ZipFile(io.BytesIO(data)) as archive:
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
    last = max((letters for letters, _ in cells), key=lambda letters: (len(letters), letters), default=b"")
    columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last)))
    return max((int(row) for _, row in cells), default=0), columns
