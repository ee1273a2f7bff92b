"""Writes tables that `read_table` reads back the same, and that no spreadsheet takes for a formula."""

import os
from pathlib import Path

import polars as pl

from trueup.domain.errors import InputError
from trueup.read.csv import guard_formulas
from trueup.read.options import TableOptions
from trueup.read.saving import replacing
from trueup.read.table import read_table

_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".parquet")


def require_writable(path: Path, *, replaces: str, sparing: object = None) -> None:
    """Checked before any call is paid for. Only an earlier table of this kind, told by the column `replaces`,
    may be overwritten, and never the input `sparing`."""
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(f"{path}: the name must end in {', '.join(_ENDINGS)}")
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise InputError(f"{path}: not a file in a folder that exists")
    if not path.exists() or not path.stat().st_size:
        return
    if isinstance(sparing, str | os.PathLike) and Path(sparing).exists() and path.samefile(sparing):
        raise InputError(f"{path}: this is the input. Write to another file.")
    existing = read_table(path, TableOptions(), "rows")
    if replaces not in existing or (replaces == "verdict" and "label" in existing):
        raise InputError(f"{path}: exists and holds something else. Write to another file.")


def write_table(frame: pl.DataFrame, path: Path) -> None:
    ending = path.suffix.lower()
    with replacing(path) as draft:
        if ending in (".csv", ".tsv"):
            # The mark tells Excel that the text is UTF-8.
            guard_formulas(frame).write_csv(
                draft, separator="," if ending == ".csv" else "\t", include_bom=_needs_mark(frame)
            )
        elif ending == ".parquet":
            frame.write_parquet(draft)
        else:
            (frame.write_json if ending == ".json" else frame.write_ndjson)(draft)


def _needs_mark(frame: pl.DataFrame) -> bool:
    return any(c.str.contains(r"[^\x00-\x7f]").any() for c in frame if c.dtype == pl.String)
