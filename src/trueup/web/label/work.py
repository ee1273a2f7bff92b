"""A case cut into the pieces that a page can show readably: turns, tool calls, files, diffs and prose."""

import json
import re
from dataclasses import dataclass
from typing import Literal

from trueup.domain import transcript
from trueup.domain.case import Case, structured
from trueup.domain.errors import InputError
from trueup.domain.rubric import Rubric
from trueup.domain.template.slots import Slot, Template

_BEFORE_THE_CHAT = ("input", "context", "references")
_SHORT_LINE = 70
_OUTPUTS = {"output": "Output", "output_a": "A", "output_b": "B"}
# As `transcript` writes a tool call, and as work given as files is joined.
_CALL = re.compile(r"^\[calls ([^\s(]+)\((.*?)\)\]$", re.MULTILINE | re.DOTALL)
_FILE = re.compile(r"^==> (.+) <==$", re.MULTILINE)
_FENCED = re.compile(r"^```([\w+-]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_HUNK = re.compile(r"^@@ -\d+(,\d+)? \+\d+(,\d+)? @@", re.MULTILINE)
_LINE_KINDS = {"diff ": "file", "+++ ": "file", "--- ": "file", "@@": "hunk", "+": "added", "-": "removed"}


@dataclass(frozen=True)
class WorkPiece:
    kind: Literal["prose", "code", "diff", "call"]
    text: str
    title: str = ""

    @property
    def lines(self) -> list[tuple[str, str]]:
        """Of a diff: each line's kind and text."""
        return [
            (next((kind for start, kind in _LINE_KINDS.items() if line.startswith(start)), "same"), line)
            for line in self.text.split("\n")
        ]


@dataclass(frozen=True)
class CaseSection:
    title: str
    kind: str
    """`field`, `side`, or a turn's part: `user`, `assistant` or `aside`."""
    pieces: list[WorkPiece]
    judged: bool = False


def sections(case: Case, rubric: Rubric | None) -> list[CaseSection]:
    others = [name for name in case.fields if name not in (*_BEFORE_THE_CHAT, *_OUTPUTS, "messages")]
    found = [
        CaseSection(_title(name), "field", _field(name, text))
        for name in (*_BEFORE_THE_CHAT, *others)
        if (text := case.text(name))
    ]
    outputs = [
        CaseSection(title, "field" if name == "output" else "side", _pieces(text), judged=True)
        for name, title in _OUTPUTS.items()
        if (text := case.text(name)) is not None
    ]
    if messages := case.text("messages"):
        whole = bool(rubric and rubric.conversation == "whole")
        return found + _chat(messages, "none" if outputs else "all" if whole else "last") + outputs
    return found + (outputs or [CaseSection(_OUTPUTS["output"], "field", [], judged=True)])


def for_a_person(template: Template, rubric: Rubric) -> str:
    """Each slot becomes its constant, or the title under which the case shows that column."""

    def pointer(slot: Slot) -> str:
        if slot.name in rubric.constants:
            return rubric.constants[slot.name]
        return f"[{_title(rubric.places[slot.name][0])}, below]"

    return (template.filled(pointer) if template.jinja is None else template.jinja).strip()


def _title(column: str) -> str:
    return _OUTPUTS.get(column) or column.replace("_", " ").capitalize()


def _chat(messages: str, judged: Literal["none", "last", "all"]) -> list[CaseSection]:
    try:
        turns = transcript.turns(transcript.parsed(messages))
        last = list(transcript.reply_places(turns)) if judged == "last" else []
    except InputError:
        return [CaseSection("Messages", "field", _pieces(messages))]
    replies = [place for place, turn in enumerate(turns) if turn.role == "assistant"]
    marked = {"none": [], "last": last, "all": replies}[judged]
    return [
        CaseSection(
            turn.role.capitalize(),
            turn.role if turn.role in ("user", "assistant") else "aside",
            _with_calls(turn.text) if turn.role == "assistant" else _pieces(turn.text),
            place in marked,
        )
        for place, turn in enumerate(turns)
    ]


def _field(name: str, text: str) -> list[WorkPiece]:
    held = structured(text)
    if name == "references" and isinstance(held, list) and all(isinstance(item, str) for item in held):
        return [WorkPiece("prose", item) for item in held]
    return _pieces(text)


def _with_calls(text: str) -> list[WorkPiece]:
    before, named = _cut(_CALL, text)
    return _pieces(before) + [
        piece
        for name, arguments, after in named
        for piece in (WorkPiece("call", _indented(arguments), name), *_pieces(after))
    ]


def _pieces(text: str) -> list[WorkPiece]:
    before, *files = _FILE.split(text)
    if files:
        return _pieces(before) + [_code(body, name) for name, body in zip(files[::2], files[1::2], strict=True)]
    before, fenced = _cut(_FENCED, text)
    if not isinstance(structured(text), str) or _HUNK.search(before):
        return [_code(text)]
    pieces = [WorkPiece("prose", before.strip("\n"))]
    for language, body, after in fenced:
        pieces += _code(body, is_diff=language == "diff"), WorkPiece("prose", after.strip("\n"))
    return [piece for piece in pieces if piece.text.strip()]


def _cut(pattern: re.Pattern[str], text: str) -> tuple[str, list[tuple[str, str, str]]]:
    """What precedes the first match, then each match's two groups and what follows it."""
    before, *rest = pattern.split(text)
    return before, list(zip(rest[::3], rest[1::3], rest[2::3], strict=True))


def _code(text: str, title: str = "", is_diff: bool = False) -> WorkPiece:
    text = text.strip("\n")
    return (
        WorkPiece("diff", text, title) if is_diff or _HUNK.search(text) else WorkPiece("code", _indented(text), title)
    )


def _indented(text: str) -> str:
    """JSON on one long line is spread out, unless that would change more than its spacing."""
    if len(text) <= _SHORT_LINE or "\n" in text or not isinstance(held := structured(text), list | dict):
        return text
    spread = json.dumps(held, indent=2, ensure_ascii=False)
    return spread if "".join(spread.split()) == "".join(text.split()) else text
