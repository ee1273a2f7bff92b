"""A table in any format, as text cells under the user's own column names."""

import io
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from trueup.domain.errors import InputError
from trueup.domain.limits import require_cells
from trueup.domain.table_options import TableOptions
from trueup.read.cells import from_records, from_typed, merged_spellings
from trueup.read.documents import load_json, load_yaml
from trueup.read.records import from_document, from_json_lines, holds_lines, json_lines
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
    """Rows of the file that are no records, each kind as a phrase such as `2 title rows`."""


def load_table(source: object, options: TableOptions, noun: str, known: Collection[str]) -> Loaded:
    """Loads a file, records or a data frame. The `known` column names tell a header from the rows around it."""
    if isinstance(source, str | PathLike):
        return _from_file(Path(source), options, known)
    return Loaded(_from_memory(source, noun), noun)


def _from_file(path: Path, options: TableOptions, known: Collection[str]) -> Loaded:
    """Each format's code is imported only for that format."""
    source = str(path)
    match file_type(path):
        case ".csv" | ".tsv" | ".txt":
            from trueup.read.delimited import read_delimited

            return Loaded(read_delimited(path, known), source)
        case ".xlsx" | ".xlsm" | ".xls" | ".ods":
            from trueup.read.workbook import read_workbook

            return Loaded(read_workbook(path, known), source)
        case ".json" | ".jsonl" | ".ndjson":
            return _from_json(path, options)
        case ".eval":
            from trueup.read.tools.inspect_archive import unpacked

            if log := _exported(unpacked(read_bytes(path), source), source, options):
                return log
            raise InputError(f"{path}: not an Inspect log")
        case ".yaml" | ".yml":
            return Loaded(from_document(load_yaml(read_text(path), source), source), source, "record")
        case ".parquet":
            try:
                stored = pl.scan_parquet(io.BytesIO(read_bytes(path)))
                require_cells(stored.select(pl.len()).collect().item(), len(stored.collect_schema()), source)
                return Loaded(_from_memory(stored, source), source)
            except pl.exceptions.PolarsError as error:
                raise InputError(f"{path}: not a Parquet file: {str(error).splitlines()[0]}") from None
    # DeepEval's runs and downloaded batches may have no ending.
    if read_bytes(path).lstrip().startswith(b"{") and (table := _from_json(path, options)).tool:
        return table
    raise InputError(f"{path}: a table's name must end in .csv, .tsv, .json, .jsonl, .yaml, .parquet or .xlsx")


def _from_json(path: Path, options: TableOptions) -> Loaded:
    data, source = read_utf8(path), str(path)
    if not holds_lines(data, file_type(path)):
        text, data = data.decode(), b""  # A large file is not held twice.
        document, text = load_json(text or "[]", source), ""
        return _exported(document, source, options) or Loaded(from_document(document, source), source, "record")
    # An ordinary table costs only its first line.
    is_export = reader_of([record for _, record in islice(json_lines(data, source), 1)])
    export = _exported([record for _, record in json_lines(data, source)], source, options) if is_export else None
    return export or Loaded(from_json_lines(data, source), source, "line")


def _exported(document: Any, source: str, options: TableOptions) -> Loaded | None:
    if not (reader := reader_of(document)):
        return None
    from trueup.read.tools.export import read_export

    export = read_export(reader, document, source, options)
    frame = from_records(export.rows, f"{source}, {export.row_word}")
    return Loaded(frame, source, export.row_word, export.tool, export.numbered, tuple(export.notes))


def _from_memory(source: Any, noun: str) -> pl.DataFrame:
    if isinstance(source, pl.LazyFrame | pl.DataFrame):
        return merged_spellings(from_typed(source.lazy().collect()), f"{noun}, row")
    if hasattr(source, "notna"):  # pandas, whose missing values come in several types
        source = source.reset_index() if source.index.name and source.index.name not in source else source
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"{noun}: expected a path, a list of dicts or a data frame")
    return from_records(enumerate(source, 1), f"{noun}, row")
