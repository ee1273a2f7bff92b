"""Decides which markers of a prompt are slots. One that surely is counts even if nothing fills it, to be refused."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import Formatter

from trueup.domain.errors import InputError
from trueup.domain.names import column_name
from trueup.domain.template.markers import Marker, find_markers, outside_code

Fillable = Callable[[str], bool]
"""Whether a column or a constant has this name."""

DOUBLE_BRACES = re.compile(r"\{\{\s*([^{}\n]+?)\s*\}\}")

_JINJA_TAG = re.compile(r"\{%[-+]?\s*(?:if|for|set|raw|macro|with|filter|include|extends|import)\b[^%]*%\}")
_JINJA_EXPRESSION = re.compile(r"\{\{-?\s*([^\W\d]\w*)[\w.\[\]'\"]*(?:\s*[|(~+]|\s+(?:if|or)\s|\[-?\d*:)|\{\{-\s*(\w+)")
_JINJA_FILTER = re.compile(
    r"\{\{[^{}\n]+\|\s*(?:tojson|json|dump|default|join|upper|lower|title|trim|length|safe|e|escape|indent|string"
    r"|truncate|replace|first|last|list|map|int|round)\b[^{}\n]*\}\}"
)
# In an example of the reply, these stand for what the judge is to write.
_OF_THE_REPLY = re.compile(
    r"(?:(?:final|overall|total|short|brief)[ _])?(?:score|verdict|label|reason|reasoning|rationale|explanation|rating"
    r"|result|grade|judge?ment|decision|feedback|critique|confidence|analysis)s?"
    r"|your[ _].*|.* here|(?:an?|the|write|insert) .*|pass|fail|yes|no|true|false|int|float|number|string|boolean"
)
_LIKE_A_COLUMN = re.compile(
    r"(?:^|[_.])(?:output|response|answer|completion|input|question|query|instruction|context|reference)s?(?:$|[_.\d])"
)
_EMPHASIS = frozenset(
    {"all", "always", "and", "any", "critical", "fail", "important", "must", "never", "no", "none", "not", "note"}
    | {"only", "or", "pass", "warning", "yes"}
)
_PYTHON_FIELD = re.compile(r"[^\W\d][\w -]*(?:\.[\w-]+|\[[^\]]+\])*")


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    written: str
    spec: str = ""


@dataclass(frozen=True, slots=True)
class Template:
    pieces: tuple[str | Slot, ...]
    jinja: str | None = None
    """The text itself, where it has loops, conditions or filters. The pieces are then only its variables."""

    @property
    def slots(self) -> list[Slot]:
        return [piece for piece in self.pieces if isinstance(piece, Slot)]

    def stripped(self) -> "Template":
        if self.jinja is not None:
            return replace(self, jinja=self.jinja.strip())
        pieces = list(self.pieces)
        for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
            if isinstance(piece := pieces[end], str):
                pieces[end] = strip(piece)
        return Template(tuple(pieces))

    def filled(self, text_of: Callable[[Slot], str]) -> str:
        """Fills it in one pass, so that what looks like a slot inside a case stays text."""
        return "".join(piece if isinstance(piece, str) else text_of(piece) for piece in self.pieces)


def parse_prompt(texts: Sequence[str], fillable: Fillable, declared: bool = False) -> list[Template]:
    """Parses the messages of one prompt. Where it is `declared` a template, every `{{...}}` is a slot."""
    found = [[replace(marker, name=column_name(marker.name)) for marker in find_markers(text)] for text in texts]
    # These are slots even in a prompt that is otherwise written with double braces.
    single = [
        [m for m in markers if (m.syntax, m.setting) == ("single", "prose") and fillable(m.name)] for markers in found
    ]
    if any(_is_jinja(text, fillable) for text in texts):
        from trueup.domain.template.jinja import variables_of

        for stray in (marker for markers in single for marker in markers):
            raise InputError(f"the prompt is written in Jinja, which would not fill {stray.written}: double its braces")
        return [Template(tuple(Slot(column_name(name), name) for name in variables_of(text)), text) for text in texts]
    if declared and any(fillable(column_name(name)) for text in texts for name in DOUBLE_BRACES.findall(text)):
        return [
            _cut(text, sorted([*_double_braces(text), *others], key=lambda marker: marker.start))
            for text, others in zip(texts, single, strict=True)
        ]
    every = [marker for markers in found for marker in markers]
    choice = _Choice(every, fillable)
    chosen = [[marker for marker in markers if choice.is_slot(marker)] for markers in found]
    if not any(chosen):
        chosen = _positional(found)
    slots = [marker for markers in chosen for marker in markers]
    is_python = any(slot.syntax in ("single", "positional") for slot in slots) and not any(
        slot.syntax == "double" and fillable(slot.name) and not _OF_THE_REPLY.fullmatch(slot.name) for slot in slots
    )
    return [
        (is_python and _as_format_string(text)) or _cut(text, markers)
        for text, markers in zip(texts, chosen, strict=True)
    ]


def parse_question(text: str, fillable: Fillable, literal: bool) -> Template:
    """Parses a criterion's question, in which every `{{...}}` is a slot even if other braces are `literal`."""
    markers = _double_braces(text)
    if not (markers or literal):
        return parse_prompt([text], fillable)[0]
    return _cut(text, markers)


class _Choice:
    """Weighs each marker against the others of its prompt."""

    def __init__(self, markers: Sequence[Marker], fillable: Fillable) -> None:
        self._fillable = fillable
        named = [marker for marker in markers if marker.setting != "code" and fillable(marker.name)]
        placed = {marker.name for marker in named if marker.setting != "json"}
        in_json = {m.name for m in named if m.setting == "json" and not _OF_THE_REPLY.fullmatch(m.name)}
        # JSON that only repeats a column or two is an example, and JSON that brings one in is the case.
        self._repeated = in_json if in_json <= placed else set()
        filled = [marker for marker in named if self.is_slot(marker)]
        self._syntaxes = {marker.syntax for marker in filled}
        self._settings = {(marker.syntax, marker.setting) for marker in filled}

    def is_slot(self, marker: Marker) -> bool:
        name, setting = marker.name, marker.setting
        if setting == "code" or marker.syntax == "positional":
            return False
        if setting != "prose" and _OF_THE_REPLY.fullmatch(name):
            return False
        if self._fillable(name):
            return not (setting == "json" and name in self._repeated)
        if name[0] in "#^>":  # A section of Mustache or Handlebars, which we do not run.
            return setting == "prose"
        in_use = marker.syntax in self._syntaxes
        if marker.syntax == "spaced":
            return False
        if " " in name:
            is_placed = marker.alone or (marker.syntax == "double" and in_use)
            return setting == "prose" and is_placed and not _OF_THE_REPLY.fullmatch(name)
        if marker.syntax == "underscores" and name in _EMPHASIS:
            return False
        if _LIKE_A_COLUMN.search(name):
            return True
        if marker.syntax in ("dollar", "angles") and not in_use:  # Prose has prices, variables and quotations.
            is_braced = "{" in marker.written and marker.written.islower()
            return setting == "prose" and (marker.alone or is_braced) and name != "sys"
        if setting == "prose" or (setting == "block" and marker.alone):
            return True
        return (marker.syntax, setting) in self._settings


def _is_jinja(text: str, fillable: Fillable) -> bool:
    if "{%" not in text and "{{" not in text:
        return False
    prose = outside_code(text)
    heads = (plain or trimmed for plain, trimmed in _JINJA_EXPRESSION.findall(text))
    if _JINJA_TAG.search(prose) or _JINJA_FILTER.search(prose) or any(fillable(column_name(head)) for head in heads):
        return True
    words = (word for tag in _JINJA_TAG.findall(text) for word in re.findall(r"\w+", tag))
    return "{{" in prose and any(fillable(column_name(word)) for word in words)


def _double_braces(text: str) -> list[Marker]:
    return [
        Marker(column_name(match[1]), match[0], match.start(), "double", "prose", False)
        for match in DOUBLE_BRACES.finditer(text)
    ]


def _positional(found: Sequence[Sequence[Marker]]) -> list[list[Marker]]:
    """Numbers the `{}` or `%s` of a prompt from 0, if one stands where only a slot would."""
    blanks = [[m for m in markers if m.syntax == "positional" and m.setting == "prose"] for markers in found]
    every = [marker for markers in blanks for marker in markers]
    if not (any(marker.alone for marker in every) or {"0", "1"} <= {marker.name for marker in every}):
        return [[] for _ in found]
    numbers = iter(range(sum(map(len, blanks))))
    return [[replace(marker, name=marker.name or str(next(numbers))) for marker in markers] for markers in blanks]


def _cut(text: str, markers: Sequence[Marker]) -> Template:
    pieces: list[str | Slot] = []
    end = 0
    for marker in markers:
        # In `${price}` beside `{name}`, the dollar sign is the text's own.
        own = marker.written.startswith("${") and any(other.syntax == "single" for other in markers)
        pieces += text[end : marker.start + own], Slot(marker.name, marker.written[own:], marker.spec)
        end = marker.start + len(marker.written)
    return Template((*pieces, text[end:]))


def _as_format_string(text: str) -> Template | None:
    """Reads the text as `str.format` would, if its doubled braces show that it was written for that."""
    if "{{" not in text:
        return None
    pieces: list[str | Slot] = []
    try:
        for literal, field, spec, conversion in Formatter().parse(text):
            pieces.append(literal)
            if field is None:
                continue
            if not _PYTHON_FIELD.fullmatch(field):
                return None
            ending = (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
            pieces.append(Slot(column_name(field), f"{{{field}{ending}}}", ending))
    except ValueError:
        return None
    return Template(tuple(pieces))
