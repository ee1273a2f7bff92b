"""Any table that a user holds, as text cells under our column names."""

import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias, TypeVar

import polars as pl

from trueup.domain.case import HIDDEN, SHOWN
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.scale import folded
from trueup.domain.table_options import TableOptions
from trueup.read.cells import ROW, from_records, from_typed, merged_spellings
from trueup.read.documents import load_json, load_yaml
from trueup.read.grids import read_delimited, read_workbook
from trueup.read.records import from_document, read_json_lines
from trueup.read.text import file_type, read_bytes, read_text


class DataFrame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...


TableSource: TypeAlias = str | PathLike[str] | Iterable[Mapping[str, Any]] | DataFrame

Value = TypeVar("Value")

_KNOWN = frozenset({*SHOWN, *HIDDEN, "id", "author", "group", "stage", "judge", "variant", "trial", "order"})


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    """Text columns, and `ROW`."""
    source: str
    row_word: str = "row"

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    @property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if name != ROW]

    def using(self, frame: pl.DataFrame) -> Self:
        return replace(self, frame=frame)

    def fault(self, row: int, cause: str) -> InputError:
        return InputError(f"{self.source}, {self.row_word} {row}: {cause}")

    def missing(self, column: str) -> InputError:
        return InputError(
            f"{self.source}: no {column!r} column among {listed(self.columns)}. Name it with --map {column}=COLUMN."
        )

    def spellings(self, column: str) -> list[str]:
        """The column's different values, in order of appearance."""
        return self.frame[column].drop_nulls().unique(maintain_order=True).to_list() if column in self else []

    def converted(self, column: str, convert: Callable[[str], Value], dtype: type[pl.DataType]) -> pl.Series:
        """Converts each spelling once. A `ValueError` becomes a fault on the first row that has it."""
        values = {}
        for text in self.spellings(column):
            try:
                values[text] = convert(text)
            except ValueError as error:
                row = self.frame[ROW].filter(self.frame[column] == text)[0]
                raise self.fault(row, f"{column} {shown(text)} {error}") from None
        if not values:
            return pl.repeat(None, self.frame.height, dtype=dtype, eager=True).alias(column)
        converted = pl.Series(list(values.values()), dtype=dtype)
        return self.frame[column].replace_strict(list(values), converted, default=None, return_dtype=dtype)

    def names(self, column: str) -> pl.Series:
        """A column of names, each under the first of its spellings."""
        first: dict[str, str] = {}
        return self.converted(
            column, lambda text: first.setdefault(text.strip().casefold(), text.strip()) or None, pl.String
        )


def read_table(source: TableSource, options: TableOptions, noun: str) -> Table:
    """`noun` names a table that has no file name, such as `cases`."""
    if isinstance(source, str | PathLike):
        table = _from_file(Path(source), _KNOWN.union(options.columns.values()))
    else:
        table = Table(_from_memory(source, noun), noun)
    if table.columns:
        cells = (pl.col(name).str.contains(r"\S") for name in map(_literal, table.columns))
        table = table.using(table.frame.filter(pl.any_horizontal(cells)))
    if not table.columns or table.frame.is_empty():
        raise InputError(f"{table.source}: holds no {noun}")
    return filtered(_renamed(table, options), options)


def _literal(name: str) -> str:
    """Polars takes `*` and `^...$` as patterns, so those are escaped."""
    return f"^{pl.escape_regex(name)}$" if name == "*" or name.startswith("^") else name


def _from_file(path: Path, known: frozenset[str]) -> Table:
    source = str(path)
    match file_type(path):
        case ".csv" | ".tsv" | ".txt":
            return Table(read_delimited(path, known), source)
        case ".xlsx" | ".xlsm" | ".xls" | ".ods":
            return Table(read_workbook(path, known), source)
        case ".jsonl" | ".ndjson":
            return Table(read_json_lines(path), source, "line")
        case ".json":
            return Table(from_document(load_json(read_text(path) or "[]", source), source), source, "record")
        case ".yaml" | ".yml":
            return Table(from_document(load_yaml(read_text(path), source), source), source, "record")
        case ".parquet":
            try:
                return Table(_from_memory(pl.read_parquet(io.BytesIO(read_bytes(path))), source), source)
            except pl.exceptions.PolarsError as error:
                raise InputError(f"{path}: not a Parquet file: {str(error).splitlines()[0]}") from None
    read_bytes(path)  # A wrong path is the likelier cause.
    raise InputError(f"{path}: a table's name must end in .csv, .tsv, .json, .jsonl, .yaml, .parquet or .xlsx")


def _from_memory(source: Any, noun: str) -> pl.DataFrame:
    if isinstance(source, pl.LazyFrame | pl.DataFrame):
        return merged_spellings(from_typed(source.lazy().collect()), f"{noun}, row")
    if hasattr(source, "notna"):  # pandas, whose missing values come in several types
        source = source.reset_index() if source.index.name and source.index.name not in source else source
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise InputError(f"{noun}: expected a path, a list of dicts or a data frame")
    return from_records(enumerate(source, 1), f"{noun}, row")


def _renamed(table: Table, options: TableOptions) -> Table:
    """The user's name goes away, so that a rubric cannot reach the label under it."""
    taken = {ours: theirs for ours, theirs in options.columns.items() if theirs in table}
    options.applied.update(("--map", theirs) for theirs in taken.values())
    frame = table.frame
    kept = {name: frame[name] for name in frame.columns if name not in taken.values()}
    return table.using(pl.DataFrame(kept | {ours: frame[theirs] for ours, theirs in taken.items()}))


def filtered(table: Table, options: TableOptions) -> Table:
    ours = {theirs: name for name, theirs in options.columns.items()}
    for name, values in options.where.items():
        if (column := name if name in table else ours.get(name, name)) not in table:
            continue
        options.applied.add(("--where", name))
        fold = str.strip if column == "id" else folded
        wanted, present = set(map(fold, values)), table.spellings(column)
        keep = table.frame[column].fill_null("").is_in([text for text in (*present, "") if fold(text) in wanted])
        if not keep.any():
            raise InputError(f"{table.source}: no row has {name} = {listed(values)}. It has: {listed(present)}")
        table = table.using(table.frame.filter(keep))
    return table
