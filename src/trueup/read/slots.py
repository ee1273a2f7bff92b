"""Finds what fills each slot of a rubric: a constant, or a column under its own, its mapped or its usual name."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from trueup.domain.case import HIDDEN, SHOWN, WORK
from trueup.domain.errors import InputError, listed, suggestion
from trueup.domain.paths import split_path
from trueup.domain.rubric import Fit, Place, Rubric
from trueup.domain.table_options import TableOptions
from trueup.domain.template.slots import Slot
from trueup.domain.usual_names import SLOT_MEANINGS
from trueup.read.text import read_text

# Eval tools put a row's columns under one of these, as in `{{item.question}}`.
_ROW_NAMES = ("item", "sample", "row", "vars", "inputs", "data", "case")


@dataclass(frozen=True)
class Columns:
    """What the cases offer to a rubric."""

    source: str
    names: Collection[str]
    own_names: Mapping[str, str] = field(default_factory=dict)
    """From the user's name for a column, or the path that it was taken from, to ours."""
    holds: Callable[[Place], bool] = lambda _: True
    """Whether some case has anything at a path."""


def with_constants(rubric: Rubric, options: TableOptions) -> Rubric:
    """Adds those of `--set` that the rubric has a slot for."""
    if not options.constants:
        return rubric
    prompt, questions = rubric.templates({*options.constants, *rubric.constants, *SHOWN}.__contains__)
    names = {slot.name for template in (*prompt, *questions.values()) for slot in template.slots}
    given = {name: value for name, value in options.constants.items() if name in names}
    for name in given:
        options.note("--set", name)
    texts = {name: read_text(value).rstrip("\n") if isinstance(value, Path) else value for name, value in given.items()}
    return rubric.changed(constants=rubric.constants | texts) if texts else rubric


def with_places(rubric: Rubric, columns: Columns, options: TableOptions) -> Rubric:
    """Gives the rubric its `fit`, or refuses its slots by name."""
    finder = _Finder(columns, options)
    prompt, questions = rubric.templates(lambda name: name in rubric.constants or finder.is_named(name))
    slots = {slot.name: slot for template in (*prompt, *questions.values()) for slot in template.slots}
    for name in rubric.constants.keys() & slots.keys():
        if (finder.place(name) or ("",))[0] in WORK:
            raise InputError(f"--set {name}: that slot shows the work, which is not the same for every case")
    wanted = [*rubric.listed_columns, *(name for name in slots if name not in rubric.constants)]
    places = {name: place for name in wanted if (place := finder.place(name))}
    for name in (name for name in wanted if name not in places):
        meant = finder.usual_place(name)
        if meant and meant not in places.values():
            places[name] = meant
    _require_filled(rubric, [slot for name, slot in slots.items() if name not in rubric.constants], places, finder)
    rubric = rubric.changed(fit=Fit(places=places))
    if any(template.jinja is not None for template in (*questions.values(), *(() if rubric.is_template else prompt))):
        raise InputError(f"{rubric.name}: Jinja's loops and filters need a template, with no questions or examples")
    placed = {rubric.places[name][0] for name in slots if name in rubric.places}
    if rubric.is_template and not placed - {"input", "context", "references"}:
        raise InputError(f"{rubric.name}: a template needs a slot that shows the work, such as {{output}}")
    return rubric


class _Finder:
    def __init__(self, columns: Columns, options: TableOptions) -> None:
        self.columns, self._options = columns, options
        from_chat = ("input", "output") if "messages" in columns.names else ()
        names = {name: name for name in (*columns.names, *from_chat)}
        self._ours = {**columns.own_names, **names}
        for given, other in options.columns.items():
            # Either side of --map may be the slot, once the table has been read or frozen.
            for slot, column in ((given, other), (other, given)):
                if slot not in self._ours and column in self._ours:
                    self._ours[slot] = self._ours[column]

    def is_named(self, name: str) -> bool:
        return bool(self.place(name) or self.usual_place(name))

    def place(self, name: str) -> Place | None:
        if (found := split_path(name, self._ours)) is None:
            row, _, rest = name.partition(".")
            return self.place(rest) if row in _ROW_NAMES and rest else None
        start, steps = found
        place = (self._ours[start], *steps)
        if steps and not self.columns.holds(place):
            return None
        for given, other in self._options.columns.items():
            if start in (given, other):
                self._options.note("--map", other)
        return place

    def usual_place(self, name: str) -> Place | None:
        row, _, rest = name.partition(".")
        meant = SLOT_MEANINGS.get(rest if row in _ROW_NAMES and rest else name)
        return (meant,) if meant and self._ours.get(meant) == meant else None


def _require_filled(rubric: Rubric, slots: list[Slot], places: Mapping[str, Place], finder: _Finder) -> None:
    for slot in slots:
        if places.get(slot.name, (slot.name,))[0] in HIDDEN:
            raise InputError(
                f"{rubric.name}: a judge may not see the column {slot.name!r}: it gives the answer away. "
                f"If {slot.written} stands for a right answer, give --map references={slot.name}. "
                f"If it is no slot, give --set '{slot.name}={slot.written}'."
            )
        if slot.name.startswith(("#", "^", ">")):
            raise InputError(f"{rubric.name}: {slot.written} is Handlebars. Write loops and conditions in Jinja.")
        if slot.spec not in ("", "!s", "!r", ":", ":s"):
            raise InputError(f"{rubric.name}: the slot {slot.written} has a format, and every cell is text. Remove it.")
    if unfilled := [slot for slot in slots if slot.name not in places]:
        own = {ours: theirs for theirs, ours in finder.columns.own_names.items()}
        offered = [own.get(name, name) for name in finder.columns.names if name not in (*HIDDEN, "id")]
        name = unfilled[0].name
        raise InputError(
            f"{rubric.name}: nothing fills the slot{'s' * (len(unfilled) > 1)} {listed(s.written for s in unfilled)}."
            f"{suggestion(name, offered)} {finder.columns.source} has: {listed(offered)}. Name a column with "
            f"--map {name}=COLUMN, or give the text with --set {name}=TEXT or --set {name}=@FILE. "
            "If the rubric has no slots, put `raw: false` in its front matter."
        )
