"""The `files` column of a table: the work that it names becomes the case's own text."""

from os import PathLike
from pathlib import Path

import polars as pl

from trueup.domain.case import structured
from trueup.domain.errors import InputError, shown
from trueup.read.cells import ROW
from trueup.read.options import TableOptions
from trueup.read.settings import read_settings
from trueup.read.table import Table, TableSource
from trueup.read.work import read_work, skipped_text


def with_files_read(table: Table, source: TableSource, options: TableOptions) -> tuple[Table, list[str]]:
    """The files join the `output`, where prompts, required checks and length see them. Notes list what was skipped."""
    if "files" not in table:
        return table, []
    root = read_settings().root
    folders = [Path(source).absolute().parent if isinstance(source, str | PathLike) else Path.cwd(), root]
    tables = [Path(its) for its in (source, options.labels) if isinstance(its, str | PathLike)]
    answers = [its.resolve() for its in (*tables, folders[0] / "known-issues.md", root / "anchors")]
    outputs = table.frame["output"].to_list() if "output" in table else [None] * table.frame.height
    texts: dict[str, str] = {}
    skipped: dict[str, str] = {}
    for place, (row, cell) in enumerate(zip(table.frame[ROW], table.frame["files"], strict=True)):
        try:
            if not (names := _names(cell)):
                continue
            if cell not in texts:
                work = read_work(names, folders, root, answers)
                texts[cell], skipped = work.text, skipped | work.skipped
        except InputError as error:
            raise table.fault(row, f"files: {error}") from None
        outputs[place] = f"{outputs[place]}\n\n{texts[cell]}" if outputs[place] else texts[cell]
    frame = table.frame.drop("files").with_columns(pl.Series("output", outputs, pl.String))
    return table.using(frame), [f"Skipped {skipped_text(skipped)}."] if skipped else []


def _names(cell: str | None) -> list[str]:
    """A list, or one name a line."""
    given = structured(cell or "")
    names = given.splitlines() if isinstance(given, str) else given
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError(f"{shown(cell)} is not a path, a git range or a list of them")
    return [name.strip() for name in names if name.strip()]
