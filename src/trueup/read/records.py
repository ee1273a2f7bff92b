"""The records of a JSON or YAML document."""

from typing import Any

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.names import column_name
from trueup.read.cells import Names

_OF_ONE_RECORD = {"verdict", "response", "answer", "completion"}
_HOLDS_RECORDS = ("cases", "instances", "records", "rows", "samples")
_SPEAKERS = ("system", "developer", "user", "human", "assistant", "ai", "model", "gpt", "tool")


def records_in(document: Any, names: Names, source: str) -> tuple[list[Any], tuple[str, ...]]:
    """Find a list of records, bare or under one key such as `cases`, and say which other keys are not read."""
    if isinstance(document, list | None):
        return document or [], ()
    if isinstance(document, dict):
        if turned := _from_columns(document):
            return turned, ()
        if _is_one_record(document, names):
            return [document], ()
        keys = [key for key, value in document.items() if _first_object(value) is not None]
        usual = [key for key in keys if column_name(str(key)) in _HOLDS_RECORDS]
        if len(usual) != 1 and len(keys) > 1:
            raise InputError(f"{source}: {listed(map(shown, keys))} could each hold the records. Save one on its own.")
        if keys := usual or keys:
            others = [shown(key) for key in document if key != keys[0]]
            phrase = f"{len(others)} other top-level key{'s' if len(others) > 1 else ''} ({listed(others)})"
            return document[keys[0]], (phrase,) if others else ()
    raise InputError(f"{source}: expected a list of records, each with named fields")


def _is_one_record(document: dict[Any, Any], names: Names) -> bool:
    keys = {column_name(str(key)) for key, value in document.items() if not _lists_work(value, names)}
    if document.keys() & {"output", "output_a", "messages"} or keys & {*names.work, *_OF_ONE_RECORD} - {"files"}:
        return True
    if any(_is_turn(_first_object(value) or {}) for value in document.values()):
        return True
    flat = all(isinstance(value, str | int | float | None) for value in document.values())
    return flat and any(key in names.known for key in keys)


def _lists_work(value: Any, names: Names) -> bool:
    """Tell a list of cases that is merely named like a piece of work."""
    return any(column_name(str(key)) in names.work for key in _first_object(value) or {})


def _first_object(value: Any) -> dict[Any, Any] | None:
    first = next((part for part in value if part is not None), None) if isinstance(value, list) else None
    return first if isinstance(first, dict) else None


def _is_turn(fields: dict[Any, Any]) -> bool:
    """Tell a chat's turn from a case, which may have a `role` too."""
    if fields.keys() & {"output", "label", "verdict"}:
        return False
    speaks = any(fields.get(key) in _SPEAKERS for key in ("role", "from", "type"))
    return "parts" in fields or (speaks and bool(fields.keys() & {"content", "value", "data"}))


def _from_columns(document: dict[Any, Any]) -> list[dict[Any, Any]]:
    """Turn a data frame's columns: each a list, or an object with the same keys as the others."""
    parts = [dict(enumerate(part)) if isinstance(part, list) else part for part in document.values()]
    # One record's work may be a list, but its id, label and verdict are not. Nor are its keys row numbers.
    numbered = all(isinstance(part, dict) and all(str(key).isdecimal() for key in part) for part in document.values())
    plain = (document and numbered) or {"id", "label", "verdict"} & {column_name(str(name)) for name in document}
    if not (plain and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts)):
        return []
    return [{name: part[row] for name, part in zip(document, parts, strict=True)} for row in parts[0]]
