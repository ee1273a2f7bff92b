"""`--map`, `--where` and their like: how the tables and rubrics of one command are read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, TypeVar

from trueup.domain.errors import InputError, shown, suggestion
from trueup.domain.names import column_name

if TYPE_CHECKING:
    from trueup.domain.rubric import Rubric
    from trueup.read.table import Table

ColumnMap: TypeAlias = Mapping[str, str]
RowFilter: TypeAlias = Mapping[str, str | Sequence[str]]
Constants: TypeAlias = Mapping[str, str | PathLike[str]]

Value = TypeVar("Value")

_OFTEN_MAPPED = (
    *("id", "input", "output", "output_a", "output_b", "context", "references", "messages", "label", "human_labels"),
    *("known_issues", "outcome", "author", "annotator", "group", "weight", "stage", "verdict", "score", "judge"),
    *("variant", "trial", "order", "criterion", "reason"),
)
_NOUNS = ("cases", "verdicts", "labels", "attempts")


class ReadOptions(TypedDict, total=False):
    """The keywords of every function that reads tables."""

    columns: ColumnMap | None
    """`--map`: from our name for a column to yours, or to a path into one. An empty name leaves ours without one."""
    where: RowFilter | None
    """`--where`: from a column to the values to keep."""
    passing: str | int | Sequence[str | int] | None
    """`--pass`: the labels and verdicts that mean good work."""
    hide: str | Sequence[str] | None
    """`--hide`: columns, or keys inside them, that are truth and no part of the work."""
    show: str | Sequence[str] | None
    """`--show`: keys that are named like truth, and are the work's own."""
    constants: Constants | None
    """`--set`: from a slot of the rubric to its text, or to a `Path` that holds it."""


@dataclass
class Findings:
    """What reading has shown so far. Options that are narrowed to one table share it."""

    applied: set[tuple[str, str]] = field(default_factory=set)
    dead_ends: dict[str, str] = field(default_factory=dict)
    """From a name or path that a table does not have to what it has instead."""
    words: dict[str, str] = field(default_factory=dict)
    """What each of the labels' own words means, given `--pass`."""
    tables: dict[tuple[str, str], "Table"] = field(default_factory=dict)
    """By what each holds, and its source."""
    rubrics: dict[str, "Rubric"] = field(default_factory=dict)
    asks_a_judge: bool = False
    """So verdicts that stand beside the cases are not used."""

    def update(self, cases: "Table") -> None:
        """Puts a later state of a table of cases or attempts in the place of the earlier."""
        for noun in ("cases", "attempts"):
            if (noun, cases.source) in self.tables:
                self.tables[noun, cases.source] = cases


@dataclass
class TableOptions:
    """Each option applies to every table that has its column, and must apply to at least one.

    A name such as `labels.source` is for one kind of table only, where it takes the place of `source`.
    """

    columns: dict[str, str] = field(default_factory=dict)
    where: dict[str, tuple[str, ...]] = field(default_factory=dict)
    passing: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    constants: dict[str, str | Path] = field(default_factory=dict)
    labels: Any = None
    """A table of people's labels, to be joined to the cases."""
    usual_names: bool = True
    """Whether a column such as `question` is taken for one of ours."""
    noun: str = ""
    """The kind of table that these were narrowed to."""
    found: Findings = field(default_factory=Findings)

    @classmethod
    def of(
        cls,
        columns: ColumnMap | None = None,
        where: RowFilter | None = None,
        labels: Any = None,
        *,
        passing: object = None,
        hide: object = None,
        show: object = None,
        constants: Constants | None = None,
    ) -> Self:
        return cls(
            {column_name(ours): column_name(theirs) for ours, theirs in (columns or {}).items()},
            {column_name(name): _texts(values) for name, values in (where or {}).items()},
            _texts(() if passing is None else passing),
            tuple(map(column_name, _texts(hide or ()))),
            tuple(map(column_name, _texts(show or ()))),
            {
                column_name(name): Path(value) if isinstance(value, PathLike) else str(value)
                for name, value in (constants or {}).items()
            },
            labels,
        )

    def for_table(self, noun: str) -> Self:
        return replace(self, columns=_for_table(self.columns, noun), where=_for_table(self.where, noun), noun=noun)

    def note(self, option: str, name: str) -> None:
        """Records that an option has met what it names."""
        self.found.applied.update({(option, name), (option, f"{self.noun}.{name}")})

    def require_found(self) -> None:
        """Refuses a column or path that the tables so far lack, before some other fault comes of that."""
        self._require([("--map", name) for name in self.columns.values() if name in self.found.dead_ends])
        self._require([("--where", name) for name in self.where if name in self.found.dead_ends])

    def require_applied(self) -> None:
        if self.labels is not None and ("--labels", "") not in self.found.applied:
            raise InputError("--labels: there is no table of cases to join them to")
        self._require([("--map", name) for name in self.columns.values() if name])
        self._require([("--where", name) for name in self.where])
        slots = {name for rubric in self.found.rubrics.values() for name in rubric.places}
        for name in {*map(_bare, self.columns)} - slots - {*_OFTEN_MAPPED}:
            if hint := suggestion(name, _OFTEN_MAPPED, cutoff=0.8):
                raise InputError(f"--map: {name!r} is no column of ours, and no slot of the rubric.{hint}")
        self._require([("--hide", path) for path in self.hide] + [("--show", path) for path in self.show])
        self._require([("--pass", value) for value in self.passing] + [("--set", name) for name in self.constants])

    def _require(self, named: Iterable[tuple[str, str]]) -> None:
        for option, name in named:
            if (option, name) not in self.found.applied:
                raise InputError(f"{option}: {_LACKS[option].format(shown(name))}{self.found.dead_ends.get(name, '')}")


_LACKS = {
    "--map": "no table has a column {}",
    "--where": "no table has a column {}",
    "--hide": "no case has a column or key {}",
    "--show": "no case has a column or key {}",
    "--pass": "no label or verdict is {}, and no template asks for it",
    "--set": "no rubric has a slot {}",
}


def set_options(constants: Mapping[str, str | Path]) -> list[tuple[str, str]]:
    """Writes constants as a command line gives them."""
    texts = {
        name: f"@{value}" if isinstance(value, Path) or value[:1] == "@" else value for name, value in constants.items()
    }
    return [("--set", f"{name}={text}") for name, text in texts.items()]


def _bare(name: str) -> str:
    noun, dot, rest = name.partition(".")
    return rest if dot and noun in _NOUNS else name


def _for_table(named: dict[str, Value], noun: str) -> dict[str, Value]:
    shared = {name: value for name, value in named.items() if _bare(name) == name}
    return shared | {_bare(name): value for name, value in named.items() if name == f"{noun}.{_bare(name)}"}


def _texts(values: object) -> tuple[str, ...]:
    many = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(map(str, values)) if many else (str(values),)  # type: ignore[call-overload]
