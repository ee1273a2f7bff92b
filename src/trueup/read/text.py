"""A user's file as text."""

import gzip
import io
import json
import zlib
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.limits import require_bytes

_CHARACTERS_AT_ONCE = 2**16


def file_type(path: Path) -> str:
    """The ending that tells the format: `.csv` for `cases.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    try:
        require_bytes(path.stat().st_size, path)
        data = path.read_bytes()
        return _unzipped(data, path) if path.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def _unzipped(data: bytes, path: Path) -> bytes:
    """Measured before any of it is kept, since the size that gzip records is only a remainder."""
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while stream.read(_CHARACTERS_AT_ONCE):
            require_bytes(stream.tell(), path, packed=True)
        stream.rewind()
        return stream.read()


def read_text(path: Path) -> str:
    return read_utf8(path).decode()


def read_utf8(path: Path) -> bytes:
    return as_utf8(read_bytes(path), path)


def as_utf8(data: bytes, source: object, *, keep_line_ends: bool = False) -> bytes:
    """Recode, with plain line ends. Only encodings that a file can announce are read: a guess could change words."""
    text = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), newline="" if keep_line_ends else None)
    recoded = io.BytesIO()
    if text.encoding == "utf-8" and data.isascii() and (keep_line_ends or b"\r" not in data):
        return data  # Most large exports need no copy.
    try:
        while piece := text.read(_CHARACTERS_AT_ONCE):  # A large file as one string can take four times its size.
            recoded.write(piece.encode())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, text.buffer.tell() - len(error.object) + error.start) + 1
        raise InputError(
            f'{source}, line {line}: not UTF-8 text. Save it as plain text in UTF-8 (in Excel: Save As, "CSV UTF-8").'
        ) from None
    return recoded.getvalue()
