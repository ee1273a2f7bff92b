"""What every form of chat is read into: words, tool calls, their results and attachments."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from trueup.domain.errors import InputError, listed, shown

Fields: TypeAlias = Mapping[str, Any]
Slot: TypeAlias = tuple[Any, str | int]
"""An object or list of the chat, and a key into it."""


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    kind: Literal["words", "call", "result", "other"] = "other"
    attachments: tuple[str, ...] = ()
    tool: str | None = None
    call_id: str | None = None
    slot: Slot | None = None
    """Where words stand in the chat, so that they can be changed there."""
    copies: tuple[Slot, ...] = ()
    """Where the message repeats those words."""


def as_text(value: Any) -> str:
    """Return text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def first(fields: Fields, *keys: str) -> Any:
    """Return the value of the first of `keys` that has one."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def filled(fields: Fields) -> dict[str, Any]:
    """Leave out the nulls with which SDKs and Parquet pad an object."""
    return {key: value for key, value in fields.items() if value is not None}


def type_of(value: Any) -> str:
    """Return an object's `type`, or nothing where it has none."""
    kind = value.get("type") if isinstance(value, Mapping) else None
    return kind if isinstance(kind, str) else ""


def joined(pieces: Iterable[Piece]) -> Piece:
    """Make one piece of several, a line apart."""
    pieces = list(pieces)
    kinds = dict.fromkeys(kind for piece in pieces for kind in piece.attachments)
    return Piece("\n".join(piece.text for piece in pieces if piece.text), attachments=tuple(kinds))


def call(tool: Any, arguments: Any, call_id: Any = None) -> Piece:
    """Write a call of a tool."""
    if not isinstance(tool, str) or not tool:
        raise InputError("a tool call must be an object with a name")
    return Piece(f"[calls {tool}({as_text(arguments or '')})]", "call", tool=tool, call_id=_name(call_id))


def result(body: Piece, tool: Any = None, call_id: Any = None, failed: Any = False) -> Piece:
    """Write what a tool gave back. Without `tool`, it takes its name from the call that has `call_id`."""
    text = f"[error] {body.text}" if failed else body.text
    return Piece(text, "result", body.attachments, _name(tool), _name(call_id))


def not_shown(kind: str, word: str | None = None) -> Piece:
    """Mark the place of an attachment."""
    return Piece(f"[{word or kind} not shown]", attachments=(kind,))


def unknown(what: str, value: Any) -> InputError:
    """Name content by its type or its keys, since its text may be private."""
    if type_of(value):
        return InputError(f"cannot read {what} of type {shown(type_of(value), 40)}, with the keys {keys_of(value)}")
    if isinstance(value, Mapping):
        return InputError(f"cannot read {what} with the keys {keys_of(value) or '(none)'}")
    return InputError(f"cannot read {what} that is not an object")


def keys_of(fields: Fields) -> str:
    """List the keys that hold something."""
    return listed(shown(key, 30) for key in filled(fields))


def _name(value: Any) -> str | None:
    return str(value) if value else None
