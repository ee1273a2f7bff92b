"""Any table that a user holds, as text cells under our column names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Protocol, Self, TypeAlias, TypeVar
from unicodedata import normalize

import polars as pl

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.scale import folded
from trueup.read.cells import ROW
from trueup.read.column_names import HEADER_NAMES, HOLDS_WORK, with_our_names
from trueup.read.leaks import Secrets, without_secrets
from trueup.read.nested import column_at, dead_end
from trueup.read.numbers import with_decimal_points
from trueup.read.options import TableOptions
from trueup.read.passing import with_pass_and_fail
from trueup.read.table_formats import Loaded, load_table


class DataFrame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...


TableSource: TypeAlias = str | PathLike[str] | Iterable[Mapping[str, Any]] | DataFrame

Value = TypeVar("Value")

# Label Studio's flat exports put the task's number over any `id` of the user's.
_OF_LABEL_STUDIO = {"annotation_id", "lead_time"}


@dataclass(frozen=True)
class Table(Loaded):
    labels: "Table | None" = None
    """The table that its labels were joined from."""
    header: tuple[str, ...] = ()
    """The columns as the user has them, before any is renamed or added."""
    origins: dict[str, str] = field(default_factory=dict)
    """From each column that was renamed to the user's name for it, or the path that it was taken from."""
    telltales: frozenset[str] = frozenset()
    """Columns of objects from which a label or the like was taken."""
    secrets: Secrets | None = None
    """None for a table that was not read from the user's own files."""
    hidden: tuple[str, ...] = ()
    """The columns and keys that were taken out, so that no judge sees them."""
    written: dict[str, dict[str, tuple[str, ...]]] = field(default_factory=dict)
    """For each column that `--pass` reworded, the user's own words for pass and for fail."""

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
        names = self.header or self.columns
        if len(names) == 1 and "," in names[0]:
            return InputError(f"{self.source}: each row is one cell, {shown(names[0])}. Split it into columns.")
        advice = f"Name it with --map {column}=COLUMN."
        return InputError(f"{self.source}: no {column!r} column among {listed(names)}. {advice}")

    def spellings(self, column: str) -> list[str]:
        """The column's different values, in order of appearance."""
        return self.frame[column].drop_nulls().unique(maintain_order=True).to_list() if column in self else []

    def converted(self, column: str, convert: Callable[[str], Value], dtype: type[pl.DataType]) -> pl.Series:
        """Converts each spelling once. A `ValueError` becomes a fault on the first row that has it."""
        if column == "label" and self.labels:  # A stray label is placed in its own file, even if it was outvoted.
            self.labels.converted(column, convert, dtype)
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

        def name(text: str) -> str | None:
            return first.setdefault(normalize("NFKC", text).strip().casefold(), text.strip()) or None

        return self.converted(column, name, pl.String)


def read_table(source: TableSource, options: TableOptions, noun: str) -> Table:
    """`noun` names a table that has no file name, such as `cases`."""
    if isinstance(source, Table):
        return source
    mapped, options = options.columns, options.for_table(noun)
    table = Table(**vars(load_table(source, options, noun, HEADER_NAMES.union(options.columns.values()))))
    if table.columns:
        table = table.using(_without_blank_rows(table))
    if not table.columns or table.frame.is_empty():
        raise InputError(f"{table.source}: holds no {noun}")
    given = replace(table, header=tuple(table.columns))
    table = filtered(with_our_names(given, options), options, given.frame)
    numbered = (table.numbered or {*given.columns} >= _OF_LABEL_STUDIO) and "id" not in table.origins
    table = replace(table, frame=with_decimal_points(table.frame, table.fault), numbered=numbered)
    table = with_pass_and_fail(table, options)
    if noun in HOLDS_WORK:
        table = without_secrets(table, options, mapped)
    if table.tool and "id" in table:
        from trueup.read.tools.identity import identified

        table = table.using(identified(table.frame))
    options.found.tables[noun, table.source] = table
    return table


def _without_blank_rows(table: Table) -> pl.DataFrame:
    filled = pl.repeat(False, table.frame.height, eager=True)
    for name in table.columns:
        filled |= table.frame[name].str.contains(r"\S").fill_null(False)
        if filled.all():  # The first column usually tells.
            return table.frame
    return table.frame.filter(filled)


def filtered(table: Table, options: TableOptions, as_given: pl.DataFrame | None = None) -> Table:
    """Applies `--where`, to our name for a column or to the user's in the frame `as_given`, which has the same rows."""
    frames = (table.frame, table.frame if as_given is None else as_given)
    keep = pl.repeat(True, table.frame.height, eager=True)
    for name, values in options.where.items():
        column = next((found for frame in frames if (found := column_at(frame, name)) is not None), None)
        if column is None:
            options.found.dead_ends.setdefault(name, dead_end(frames[1], name, table.source))
            continue
        options.note("--where", name)
        fold = str.strip if name in ("id", table.origins.get("id")) else folded
        wanted, present = set(map(fold, values)), column.filter(keep).drop_nulls().unique(maintain_order=True)
        keep &= column.fill_null("").is_in([text for text in (*present, "") if fold(text) in wanted])
        if not keep.any():
            raise InputError(f"{table.source}: no row has {name} = {listed(values)}. It has: {listed(present)}")
    if keep.all():
        return table
    skipped = (*table.skipped, f"{(~keep).sum():,} of the rows by --where")
    return replace(table, frame=table.frame.filter(keep), skipped=skipped)
