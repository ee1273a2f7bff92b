"""Writes a text file whole or not at all."""

import contextlib
import os
from pathlib import Path

from trueup.domain.errors import StorageError


def save_text(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        raise StorageError(f"{path}: cannot be written: {error.strerror or error}") from None
