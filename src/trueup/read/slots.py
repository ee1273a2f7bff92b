"""Finds what fills each slot of a rubric: a constant, or a column under its own, its mapped or its usual name."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from trueup.domain.case import HIDDEN, SHOWN, WORK
from trueup.domain.errors import InputError, listed, suggestion
from trueup.domain.label_words import VERDICT, meanings, passing_values
from trueup.domain.paths import split_path
from trueup.domain.rubric import Fit, Place, Rubric
from trueup.domain.template.slots import Slot
from trueup.domain.usual_names import ROW_NAMES, SLOT_MEANINGS
from trueup.read.options import TableOptions
from trueup.read.text import read_text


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
    for name in rubric.constants.keys() - slots.keys():
        raise InputError(f"{rubric.name}: there is no slot for the constant {name!r}")
    if rubric.is_template:
        _require_work_shown(rubric, columns)
        _note_passing(rubric, options)
    return rubric


def _require_work_shown(rubric: Rubric, columns: Columns) -> None:
    placed = {rubric.places[slot.name][0] for slot in rubric.slots if slot.name in rubric.places}
    others = placed - {"input", "context", "references"}
    has_work = any(name in columns.names for name in WORK)
    if not others or (has_work and placed.isdisjoint(WORK) and not rubric.raw):
        raise InputError(
            f"{rubric.name}: a template needs a slot that shows the work, such as {{{{output}}}}. "
            "If another column is the work, name it with --map output=COLUMN."
        )


def _note_passing(rubric: Rubric, options: TableOptions) -> None:
    """`--pass` may name an answer that the prompt asks for."""
    for text in options.passing:
        words = meanings(passing_values([text], VERDICT))
        named = any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", rubric.wording.casefold()) for word in words)
        if named or "yes" in words:  # Any question may be answered so.
            options.note("--pass", text)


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
            return self.place(rest) if row in ROW_NAMES and rest else None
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
        meant = SLOT_MEANINGS.get(rest if row in ROW_NAMES and rest else name)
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
