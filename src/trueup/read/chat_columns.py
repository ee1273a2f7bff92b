"""The `messages` column, made from the columns in which other tools keep a chat."""

import re
from collections.abc import Collection
from typing import Any

import polars as pl

from trueup.domain import transcript
from trueup.domain.errors import InputError
from trueup.domain.transcript.literals import PYTHON_START
from trueup.read.cells import text_series

_CHATS = ("conversations", "conversation", "contents", "chat", "dialogue", "dialog")
_TELEMETRY = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions")
_TELEMETRY_PREFIXES = ("", "attributes.")
_SYSTEM = ("systeminstruction", "system_instruction", "system_prompt", "system")
# ShareGPT's chats mark the place of a file, and keep its path in a column.
_FILES = {"images": "image", "image": "image", "videos": "video", "video": "video", "audios": "audio", "audio": "audio"}
_SAMPLE = 50
_SENTENCE = re.compile(r"(\S+\s+){5}\S|\s.*[.!?:]\s*\Z|[。！？]")


def with_chat(frame: pl.DataFrame, taken: Collection[str]) -> tuple[pl.DataFrame, list[str]]:
    """Make `messages` a JSON list of messages. Return the frame and the columns that went into it, now dropped.

    A cell that is no chat is kept as it is, so that whoever reads the chats can refuse it by its row.
    """
    free = [name for name in frame.columns if name not in taken]
    chats = ["messages"] if "messages" in frame.columns else _chat_columns(frame, free)
    if not chats or ("messages" in chats and "messages" in taken):
        return frame, []
    system = _system_column(frame, free, chats[0])
    files = [name for name in _FILES if name in free and _marks(frame[chats[0]], _FILES[name])]
    used = [name for name in (*chats, system, *files) if name and name != "messages"]
    if not used:
        return _normalised(frame), []
    rows = frame.select(*dict.fromkeys([*chats, *used])).iter_rows(named=True)
    messages = text_series("messages", [_chat(row, chats, system, files) for row in rows])
    return frame.drop(used).with_columns(messages), used


def _chat_columns(frame: pl.DataFrame, free: list[str]) -> list[str]:
    """Find the column that holds the chat, or the two that do together. Find none where there is a choice."""
    if "input" in frame.columns and "output" in frame.columns:
        return []  # The work is given already, and a judge would not be shown the chat.
    readings = [[name] for name in _CHATS]
    readings += [[prefix + name for name in _TELEMETRY[:2]] for prefix in _TELEMETRY_PREFIXES]
    found = [[name for name in names if name in free and _holds_chats(frame[name])] for names in readings]
    found = [names for names in found if names]
    return found[0] if len(found) == 1 else []


def _sample(column: pl.Series) -> list[Any]:
    cells = column.filter(column.str.len_bytes() > len("[]")).head(_SAMPLE)
    return [transcript.parsed(text) for text in cells]


def _holds_chats(column: pl.Series) -> bool:
    values = _sample(column)
    return bool(values) and 2 * sum(map(transcript.is_chat, values)) >= len(values)


def _system_column(frame: pl.DataFrame, free: list[str], chat: str) -> str | None:
    known = [*_SYSTEM, *(prefix + _TELEMETRY[2] for prefix in _TELEMETRY_PREFIXES)]
    names = [name for name in known if name in free and _sample(frame[name])]
    # `system` may as well name the system under test.
    names = [name for name in names if name != "system" or all(map(_is_prompt, _sample(frame[name])))]
    if len(names) != 1 or not _holds_chats(frame[chat]):
        return None
    if chat == "messages" and any(map(_has_system_turn, _sample(frame[chat]))):
        return None  # These chats are whole, and the column only describes them.
    return names[0]


def _has_system_turn(chat: Any) -> bool:
    try:
        return any(turn.role == "system" for turn in transcript.turns(chat))
    except InputError:
        return False


def _is_prompt(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_SENTENCE.search(value))
    return _is_parts(value)


def _is_parts(value: Any) -> bool:
    """Say whether a system prompt is given as parts. A prompt that is other JSON is text."""
    parts = value.get("parts", value) if isinstance(value, dict) else value
    parts = parts if isinstance(parts, list) else [parts]
    return any(isinstance(part, dict) and ("text" in part or part.get("type") == "text") for part in parts)


def _marks(chats: pl.Series, kind: str) -> bool:
    return bool(chats.str.contains(f"<{kind}>", literal=True).any())


def _normalised(frame: pl.DataFrame) -> pl.DataFrame:
    """Rewrite only the cells that are wrapped or in Python's notation, so that a corpus keeps its id."""
    column = frame["messages"]
    places = column.str.contains(rf"^\s*\{{|{PYTHON_START}").arg_true()
    if places.is_empty():
        return frame
    lists = [_chat({"messages": text}, ["messages"], None, []) for text in column.gather(places)]
    return frame.with_columns(column.clone().scatter(places, text_series("messages", lists)))


def _chat(row: dict[str, str | None], chats: list[str], system: str | None, files: list[str]) -> Any:
    """Join one row's cells into a list of messages."""
    cells = [row[name] for name in chats if (row[name] or "").strip()]
    if not cells:
        return None
    messages: list[Any] = []
    for text in cells:
        try:
            messages += transcript.unwrapped(transcript.parsed(text))
        except InputError:
            return text
    for name in files:
        _attach(messages, _FILES[name], row[name])
    prompt = row[system] if system else None
    if not prompt or not prompt.strip():
        return messages
    value = transcript.parsed(prompt)
    opening = transcript.system_message(value if _is_parts(value) else prompt)
    return messages if value == [] or _says_the_same(opening, messages[:1]) else [opening, *messages]


def _attach(messages: list[Any], kind: str, paths: str | None) -> None:
    """Note a row's files on the first message that marks a place for them."""
    marked = [message for message in messages if isinstance(message, dict) and f"<{kind}>" in str(message)]
    if paths and marked:
        marked[0][f"{kind}s"] = transcript.parsed(paths)


def _says_the_same(opening: dict[str, Any], messages: list[Any]) -> bool:
    try:
        return transcript.turns([opening]) == transcript.turns(messages)
    except InputError:
        return False
