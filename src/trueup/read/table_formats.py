"""A table in any format, as text cells under the user's own column names."""

import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from trueup.domain.case import WORK
from trueup.domain.errors import InputError
from trueup.domain.limits import require_cells
from trueup.domain.usual_names import USUAL_NAMES
from trueup.read.cells import Cells, Names, from_records, from_typed, merged_spellings
from trueup.read.documents import load_json
from trueup.read.json_lines import from_json_lines, holds_lines, json_lines
from trueup.read.options import TableOptions
from trueup.read.records import records_in
from trueup.read.text import file_type, read_bytes, read_text, read_utf8
from trueup.read.tools import reader_of


@dataclass(frozen=True)
class Loaded:
    frame: pl.DataFrame
    """Text columns, and `ROW`."""
    source: str
    row_word: str = "row"
    tool: str | None = None
    """The tool whose export this is."""
    numbered: bool = False
    """Its ids are a tool's own count, which means nothing in another file."""
    notes: tuple[str, ...] = ()
    """What was left out in reading it."""
    skipped: tuple[str, ...] = ()
    """What the file holds and the table does not, each kind as a phrase such as `2 title rows (rows 1, 2)`."""


def load_table(source: object, options: TableOptions, noun: str, known: Collection[str]) -> Loaded:
    """Loads a file, records or a data frame. The `known` column names tell a header from the rows around it."""
    if isinstance(source, str | PathLike):
        work = {*WORK, *USUAL_NAMES["output"], *(theirs for ours, theirs in options.columns.items() if ours in WORK)}
        return _from_file(Path(source), options, Names(known, work))
    return _loaded(_from_memory(source, noun), noun)


def _loaded(cells: Cells, source: str, row_word: str = "row") -> Loaded:
    return Loaded(cells.frame, source, row_word, skipped=cells.skipped)


def _from_file(path: Path, options: TableOptions, names: Names) -> Loaded:
    """Each format's code is imported only for that format."""
    source = str(path)
    match file_type(path):
        case ".csv" | ".tsv" | ".txt":
            from trueup.read.csv import read_delimited

            return _loaded(read_delimited(path, names), source)
        case ".xlsx" | ".xlsm" | ".xls" | ".ods":
            from trueup.read.xlsx import read_workbook

            return _loaded(read_workbook(path, names), source)
        case ".json" | ".jsonl" | ".ndjson":
            return _from_json(path, options, names)
        case ".eval":
            from trueup.read.tools.inspect_archive import unpacked

            if log := _exported(unpacked(read_bytes(path), source), source, options):
                return log
            raise InputError(f"{path}: not an Inspect log")
        case ".yaml" | ".yml":
            from trueup.read import yaml_text

            records, unread = records_in(yaml_text.load_table(read_text(path), source), names, source)
            return _from_list(map(yaml_text.typed_inside, records), unread, source)
        case ".parquet":
            try:
                stored = pl.scan_parquet(io.BytesIO(read_bytes(path)))
                require_cells(stored.select(pl.len()).collect().item(), len(stored.collect_schema()), source)
                return _loaded(_from_memory(stored, source), source)
            except pl.exceptions.PolarsError as error:
                raise InputError(f"{path}: not a Parquet file: {str(error).splitlines()[0]}") from None
    # DeepEval's runs and downloaded batches may have no ending.
    if read_bytes(path).lstrip().startswith(b"{") and (table := _from_json(path, options, names)).tool:
        return table
    raise InputError(f"{path}: a table's name must end in .csv, .tsv, .json, .jsonl, .yaml, .parquet or .xlsx")


def _from_list(records: Iterable[Any], unread: tuple[str, ...], source: str) -> Loaded:
    frame, skipped = from_records(enumerate(records, 1), source, "record")
    return Loaded(frame, source, "record", skipped=skipped + unread)


def _from_json(path: Path, options: TableOptions, names: Names) -> Loaded:
    data, source = read_utf8(path), str(path)
    if not holds_lines(data, file_type(path)):
        text, data = data.decode(), b""  # A large file is not held twice.
        document, text = load_json(text or "[]", source), ""
        return _exported(document, source, options) or _from_list(*records_in(document, names, source), source)
    # An ordinary table costs only its first line.
    is_export = reader_of([record for _, record in islice(json_lines(data, source), 1)])
    export = _exported([record for _, record in json_lines(data, source)], source, options) if is_export else None
    return export or _loaded(from_json_lines(data, source), source, "line")


def _exported(document: Any, source: str, options: TableOptions) -> Loaded | None:
    if not (reader := reader_of(document)):
        return None
    from trueup.read.tools.export import read_export

    export = read_export(reader, document, source, options)
    frame, skipped = from_records(export.rows, source, export.row_word)
    return Loaded(frame, source, export.row_word, export.tool, export.numbered, tuple(export.notes), skipped)


def _from_memory(source: Any, noun: str) -> Cells:
    if isinstance(source, pl.LazyFrame | pl.DataFrame):
        return Cells(merged_spellings(from_typed(source.lazy().collect()), f"{noun}, row"))
    if hasattr(source, "notna"):  # pandas, whose missing values come in several types
        source = source.reset_index() if source.index.name and source.index.name not in source else source
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"{noun}: expected a path, a list of dicts or a data frame")
    return from_records(enumerate(source, 1), noun, "row")
