"""A user's file as text."""

import gzip
import json
import zlib
from pathlib import Path

from trueup.domain.errors import InputError


def file_type(path: Path) -> str:
    """The ending that tells the format: `.csv` for `cases.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def read_text(path: Path) -> str:
    """The encodings that a file can announce are read. Guessing at another could change its words."""
    data = read_bytes(path)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f'{path}, line {line}: not UTF-8 text. Save the file as UTF-8 (in Excel, "CSV UTF-8").'
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
