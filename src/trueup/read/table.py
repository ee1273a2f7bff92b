"""Any table that a user holds, as text cells under our column names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Protocol, Self, TypeAlias, TypeVar
from unicodedata import normalize

import polars as pl

from trueup.domain.case import HIDDEN, SHOWN
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.scale import folded
from trueup.domain.table_options import TableOptions
from trueup.read.cells import ROW
from trueup.read.nested import with_nested, without_field
from trueup.read.numbers import with_decimal_points
from trueup.read.table_formats import Loaded, load_table


class DataFrame(Protocol):
    """A pandas or polars data frame."""

    @property
    def columns(self) -> Any: ...


TableSource: TypeAlias = str | PathLike[str] | Iterable[Mapping[str, Any]] | DataFrame

Value = TypeVar("Value")

_KNOWN = frozenset({*SHOWN, *HIDDEN, "id", "author", "group", "stage", "judge", "variant", "trial", "order"})
# Label Studio's flat exports put the task's number over any `id` of the user's.
_OF_LABEL_STUDIO = {"annotation_id", "lead_time"}


@dataclass(frozen=True)
class Table(Loaded):
    labels: "Table | None" = None
    """The table that its labels were joined from."""
    header: tuple[str, ...] = ()
    """The columns as the user has them, before any is renamed or added."""
    telltales: frozenset[str] = frozenset()
    """Columns of objects from which a label or the like was taken."""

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
    options = options.for_table(noun)
    table = Table(**vars(load_table(source, options, noun, _KNOWN.union(options.columns.values()))))
    if table.columns:
        table = table.using(_without_blank_rows(table))
    if not table.columns or table.frame.is_empty():
        raise InputError(f"{table.source}: holds no {noun}")
    frame = with_nested(table.frame, [*options.columns.values(), *options.where])
    table = replace(table, frame=frame, header=tuple(table.columns))
    numbered = (table.numbered or {*table.columns} >= _OF_LABEL_STUDIO) and options.columns.get("id", "") not in table
    table = filtered(_renamed(replace(table, numbered=numbered), options), options)
    table = table.using(with_decimal_points(table.frame, table.fault))
    if table.tool and "id" in table:
        from trueup.read.tools.identity import identified

        return table.using(identified(table.frame))
    return table


def _without_blank_rows(table: Table) -> pl.DataFrame:
    filled = pl.repeat(False, table.frame.height, eager=True)
    for name in table.columns:
        filled |= table.frame[name].str.contains(r"\S").fill_null(False)
        if filled.all():  # The first column usually tells.
            return table.frame
    return table.frame.filter(filled)


def _renamed(table: Table, options: TableOptions) -> Table:
    """The user's name goes away, so that a rubric cannot reach the label under it."""
    taken = {ours: theirs for ours, theirs in options.columns.items() if theirs in table}
    options.applied.update(("--map", theirs) for theirs in taken.values())
    columns, telltales = table.frame.to_dict(), set()
    inside = [theirs for ours, theirs in taken.items() if ours in HIDDEN and theirs not in table.header]
    for parent, *path in (theirs.split(".") for theirs in inside):
        if {parent, *(ours for ours, theirs in taken.items() if theirs == parent)} & {*SHOWN}:
            columns[parent] = without_field(columns[parent], path)
        else:
            telltales.add(parent)
    kept = {name: column for name, column in columns.items() if name not in taken.values()}
    frame = pl.DataFrame(kept | {ours: columns[theirs] for ours, theirs in taken.items()})
    return replace(table, frame=frame, telltales=frozenset(telltales))


def filtered(table: Table, options: TableOptions) -> Table:
    ours = {theirs: name for name, theirs in options.columns.items()}
    for name, values in options.where.items():
        if (column := name if name in table else ours.get(name, name)) not in table:
            continue
        options.note_filter(name)
        fold = str.strip if column == "id" else folded
        wanted, present = set(map(fold, values)), table.spellings(column)
        keep = table.frame[column].fill_null("").is_in([text for text in (*present, "") if fold(text) in wanted])
        if not keep.any():
            raise InputError(f"{table.source}: no row has {name} = {listed(values)}. It has: {listed(present)}")
        table = table.using(table.frame.filter(keep))
    return table
