"""`--map`, `--where` and `--labels`: how the tables of one command are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias, TypeVar

from trueup.domain.errors import InputError

ColumnMap: TypeAlias = Mapping[str, str]
RowFilter: TypeAlias = Mapping[str, str | Sequence[str]]

Value = TypeVar("Value")

_NOUNS = ("cases", "verdicts", "labels", "attempts")


@dataclass
class TableOptions:
    """Each option applies to every table that has its column, and must apply to at least one.

    A name such as `labels.source` is for one kind of table only, where it takes the place of `source`.
    """

    columns: dict[str, str] = field(default_factory=dict)
    """From our name for a column to the user's."""
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """From a column to the values to keep."""
    applied: set[tuple[str, str]] = field(default_factory=set)
    labels: Any = None
    """A table of people's labels, to be joined to the cases."""
    noun: str = ""
    """The kind of table that these were narrowed to."""

    @classmethod
    def of(cls, columns: ColumnMap | None = None, where: RowFilter | None = None, labels: Any = None) -> Self:
        return cls(
            {column_name(ours): column_name(theirs) for ours, theirs in (columns or {}).items()},
            {column_name(name): _texts(values) for name, values in (where or {}).items()},
            labels=labels,
        )

    def for_table(self, noun: str) -> Self:
        """Its `applied` is this one's."""
        return replace(self, columns=_for_table(self.columns, noun), where=_for_table(self.where, noun), noun=noun)

    def note_filter(self, name: str) -> None:
        self.applied.update({("--where", name), ("--where", f"{self.noun}.{name}")})

    def require_applied(self) -> None:
        named = [("--map", name) for name in self.columns.values()] + [("--where", n) for n in self.where]
        if self.labels is not None and ("--labels", "") not in self.applied:
            raise InputError("--labels: there is no table of cases to join them to")
        for option, name in named:
            if (option, name) not in self.applied:
                raise InputError(f"{option}: no table has a column {name!r}")


_TWO_WORDS = {
    name.replace("_", gap): name
    for name in ("known_issues", "output_a", "output_b", "before_caps", "finish_reason")
    for gap in (" ", "-", "")
}


def column_name(text: str) -> str:
    """A header such as `Known issues` is one of ours. Any other keeps its spaces, for rubrics to name it by."""
    name = text.strip().strip("\u200b\ufeff").casefold()
    return _TWO_WORDS.get(name, name)


def _bare(name: str) -> str:
    noun, dot, rest = name.partition(".")
    return rest if dot and noun in _NOUNS else name


def _for_table(named: dict[str, Value], noun: str) -> dict[str, Value]:
    shared = {name: value for name, value in named.items() if _bare(name) == name}
    return shared | {_bare(name): value for name, value in named.items() if name == f"{noun}.{_bare(name)}"}


def _texts(values: object) -> tuple[str, ...]:
    many = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(map(str, values)) if many else (str(values),)  # type: ignore[call-overload]
