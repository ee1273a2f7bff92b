"""An Inspect `.eval` file, a ZIP of JSON documents, as the one document of its `.json` form."""

import copy
import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.limits import require_bytes
from trueup.read.documents import load_json

_ZSTANDARD = 93


def unpacked(data: bytes, source: str) -> dict[str, Any]:
    """The samples are read as they are asked for, since their events can be most of a large log."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(f"{source}: not an Inspect log, or one that was cut short") from None
    # A sample that was scored again stands twice, and the later entry counts.
    entries = {entry.filename: entry for entry in archive.infolist()}
    # Entries are unpacked one at a time, so the limit is on each.
    require_bytes(max((entry.file_size for entry in entries.values()), default=0), source, packed=True)
    # The header is written last, so a run that was killed has only its journal.
    if not (header := entries.get("header.json") or entries.get("_journal/start.json")):
        raise InputError(f"{source}: a ZIP file, but not an Inspect log")

    def samples() -> Iterator[Any]:
        for name, entry in sorted(entries.items()):  # They are stored in the order in which they ended.
            if name.startswith("samples/") and name.endswith(".json"):
                yield _document(archive, entry)

    try:
        head = _document(archive, header)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return (head if isinstance(head, dict) else {}) | {"samples": samples()}


def _document(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Any:
    import zstandard

    try:
        if entry.compress_type != _ZSTANDARD:
            return load_json(archive.read(entry).decode(), entry.filename)
        # zipfile knows Zstandard only from Python 3.14, and then stops after the first frame.
        raw = copy.copy(entry)
        raw.compress_type, raw.file_size = zipfile.ZIP_STORED, entry.compress_size
        del raw.CRC
        frames = zstandard.ZstdDecompressor().stream_reader(archive.read(raw), read_across_frames=True)
        data = frames.read(entry.file_size)
        if zlib.crc32(data) == entry.CRC:
            return load_json(data.decode(), entry.filename)
    except (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, EOFError, RuntimeError, ValueError):
        pass
    raise InputError(f"its entry {entry.filename} is damaged")
