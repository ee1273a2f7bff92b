"""One message, in any form, as its speaker and its pieces."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from trueup.domain.case import HIDDEN, structured
from trueup.domain.errors import InputError
from trueup.domain.transcript import media, results, shapes
from trueup.domain.transcript.items import is_item, item_pieces
from trueup.domain.transcript.parts import content_pieces, holds_results, invocation, part_pieces, tool_call
from trueup.domain.transcript.pieces import Fields, Piece, joined, keys_of, not_shown, result, type_of, unknown

_CALL_KEYS = ("tool_calls", "toolCalls", "function_call", "invalid_tool_calls")
_FILE_KEYS = {"images": "image", "audio": "audio", "audios": "audio", "videos": "video"}
_ATTACHED_KEYS = ("attachments", "experimental_attachments")
_READ = frozenset({"role", "content", "parts", "refusal", "toolInvocations", *_CALL_KEYS, *_FILE_KEYS, *_ATTACHED_KEYS})
_ABOUT_A_MESSAGE = re.compile(
    r"type|name|model|status|phase|author|date|critique|notes?|annotations|additional_kwargs|artifact|tool_call_chunks"
    r"|(.*_)?(ids?|at|time|timestamp|reason|metadata|meta|usage)|.*[a-z](Id|At|Reason|Metadata|Options)"
    r"|(reasoning|thinking).*"
)
_WORDS_KEY = re.compile(r"text|message|msg|body|value|output|response|answer|reply|result|contents?", re.IGNORECASE)
_TOOLS_KEY = re.compile(r"(tool|function)s?_?(call|use|result|output|response|invocation)", re.IGNORECASE)
_MODEL = re.compile(r"(chat)?gpt-?\d[\w.-]*")


def read_message(message: Any) -> tuple[str | None, list[Piece]]:
    """Return who speaks and what they say. An item that nobody said, such as reasoning, has no speaker."""
    if shapes.is_plain(message):
        return message["role"], content_pieces(message, "content")
    if shapes.is_pair(message):
        return _role(message[0]), content_pieces(message, 1)
    if not isinstance(message, Mapping):
        raise InputError("has no role")
    langchain = shapes.langchain_fields(message)
    if langchain:
        return _langchain(*langchain)
    if shapes.is_sharegpt(message):
        return _sharegpt(message)
    if is_item(message) and (message.get("role") is None or "content" not in message):
        pieces = item_pieces(message)
        return "assistant" if pieces else None, pieces
    if shapes.is_unsigned(message):
        return "user", part_pieces(message, "parts")
    if not isinstance(message.get("role"), str):
        raise unknown("an item", message) if type_of(message) else InputError(f"has no role: {_has(message)}")
    role, content = _role(message["role"]), message.get("content")
    pieces = _pieces(role, message)
    if isinstance(content, list) and content and all(type_of(block) == "tool_result" for block in content):
        role = "tool"  # Anthropic's form files tool results under the user.
    return role, pieces


def _has(message: Fields) -> str:
    return f"its keys are {keys_of(message) or '(none)'}"


def _role(name: str, known: Mapping[str, str] = shapes.ROLES) -> str:
    name = name.strip().casefold()
    return "assistant" if _MODEL.fullmatch(name) else known.get(name, name)


def _pieces(role: str, message: Fields) -> list[Piece]:
    pieces = _body(role, message)
    _require_nothing_unread(message, has_words=any(piece.text for piece in pieces))
    if not any(piece.kind == "call" for piece in pieces):
        # The AI SDK's older messages hold their tools apart from the words that followed them.
        pieces = [piece for item in _items(message.get("toolInvocations")) for piece in invocation(item)] + pieces
    if message.get("refusal"):
        pieces += content_pieces(message, "refusal")
    return pieces + _calls(message, pieces) + _files(message)


def _body(role: str, message: Fields) -> list[Piece]:
    content = message.get("content")
    if content is None:
        said = []
    elif role == "tool" and not holds_results(content):
        said = [results.lines(content)]
    else:
        said = content_pieces(message, "content")
    if not message.get("parts"):
        return said
    parts = part_pieces(message, "parts")
    spoken = [piece for piece in parts if piece.kind == "words"]
    if not isinstance(content, str) or _letters(content) not in _letters(joined(spoken).text):
        return parts + said
    # The AI SDK's older messages repeat the words of their parts as their content.
    if len(spoken) == len(parts) and _letters(content) == _letters(joined(spoken).text):
        return [replace(said[0], copies=tuple(piece.slot for piece in spoken if piece.slot))]
    return [replace(piece, copies=((message, "content"),)) for piece in parts]


def _letters(text: str) -> str:
    return "".join(text.split())


def _calls(message: Fields, in_content: list[Piece]) -> list[Piece]:
    """Read the calls that stand beside the content. LangChain repeats there those that are in it."""
    seen = {piece.call_id for piece in in_content if piece.kind == "call" and piece.call_id}
    calls = [tool_call(item) for key in _CALL_KEYS for item in _items(message.get(key))]
    return [piece for piece in calls if piece.call_id not in seen]


def _files(message: Fields) -> list[Piece]:
    kinds = [kind for key, kind in _FILE_KEYS.items() for _ in _items(message.get(key))]
    kinds += [media.kind_of_file(file) for key in _ATTACHED_KEYS for file in _items(message.get(key))]
    return [not_shown(kind) for kind in kinds]


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _require_nothing_unread(message: Fields, has_words: bool) -> None:
    """Refuse a message whose words or tools stand under an unknown key. Other keys only describe the message."""
    has_content = any(key in message for key in ("content", "parts", *_CALL_KEYS))
    for key, value in message.items():
        if key in _READ or key in HIDDEN or not value or _ABOUT_A_MESSAGE.fullmatch(key):
            continue
        if isinstance(value, list | Mapping) and _TOOLS_KEY.match(key):
            raise InputError(f"cannot read the tool calls or results under {keys_of({key: value})}")
        if has_words or not isinstance(value, str | list | Mapping):
            continue
        is_prose = isinstance(value, str) and " " in value.strip()
        if not has_content or is_prose or _WORDS_KEY.fullmatch(key):
            raise InputError(f"has no content, and cannot read the key {keys_of({key: value})}")


def _langchain(kind: str, fields: Fields) -> tuple[str, list[Piece]]:
    role = _role(kind)
    if role == "tool":
        failed = fields.get("status") == "error"
        return role, [result(results.output(fields["content"]), fields.get("name"), fields.get("tool_call_id"), failed)]
    pieces = _pieces(role, fields)
    extra = fields.get("additional_kwargs")
    if isinstance(extra, Mapping):
        if extra.get("refusal"):
            pieces += content_pieces(extra, "refusal")
        if not any(piece.kind == "call" for piece in pieces):  # Older releases keep the calls only here.
            pieces += _calls(extra, [])
        pieces += _files(extra)
    return role, pieces


def _sharegpt(message: Fields) -> tuple[str, list[Piece]]:
    speaker, value = message["from"].strip().casefold(), message["value"]
    role = _role(speaker, shapes.SHAREGPT_ROLES)
    if role == "tool":
        return role, [result(results.output(value), message.get("name"))]
    if speaker in ("function_call", "tool_call"):
        asked = structured(value) if isinstance(value, str) else value
        if isinstance(asked, list | Mapping):  # A call that is not valid JSON is shown as the model wrote it.
            return role, [tool_call(item) for item in _items(asked)]
    pieces = content_pieces(message, "value")
    _require_nothing_unread({**message, "from": None, "value": None, "content": ""}, has_words=bool(value))
    return role, pieces + _calls(message, pieces) + _files(message)
