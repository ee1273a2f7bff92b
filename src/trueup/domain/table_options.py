"""`--map` and `--where`: how the tables of one command are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeAlias

from trueup.domain.errors import InputError

ColumnMap: TypeAlias = Mapping[str, str]
RowFilter: TypeAlias = Mapping[str, str | Sequence[str]]


@dataclass
class TableOptions:
    """Each option applies to every table that has its column, and must apply to at least one."""

    columns: dict[str, str] = field(default_factory=dict)
    """From our name for a column to the user's."""
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """From a column to the values to keep."""
    applied: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, columns: ColumnMap | None = None, where: RowFilter | None = None) -> Self:
        return cls(
            {column_name(ours): column_name(theirs) for ours, theirs in (columns or {}).items()},
            {column_name(name): _texts(values) for name, values in (where or {}).items()},
        )

    def require_applied(self) -> None:
        named = [("--map", name) for name in self.columns.values()] + [("--where", n) for n in self.where]
        for option, name in named:
            if (option, name) not in self.applied:
                raise InputError(f"{option}: no table has a column {name!r}")


def column_name(text: str) -> str:
    return text.strip().casefold()


def _texts(values: object) -> tuple[str, ...]:
    many = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(map(str, values)) if many else (str(values),)  # type: ignore[call-overload]
