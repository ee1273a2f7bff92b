"""A message's content: text, or a list of parts in any form."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from trueup.domain.transcript import media, results
from trueup.domain.transcript.items import is_item, item_pieces
from trueup.domain.transcript.keyed_parts import keyed_part, words
from trueup.domain.transcript.pieces import (
    Fields,
    Piece,
    call,
    filled,
    first,
    result,
    type_of,
    unknown,
)

# Not part of what the assistant said.
_UNSAID = frozenset(
    {"thinking", "redacted_thinking", "reasoning", "reasoning_content", "redacted-reasoning", "reasoning-file"}
    | {"step-start", "mcp_tool_listing", "fallback"}
)
_CALLS = frozenset(
    {"tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "server_tool_call", "invalid_tool_call", "tool-call"}
)
_ARGUMENTS = ("arguments", "input", "args", "parameters", "server_tool_call")
_ABOUT_A_CALL = re.compile(
    r"type|index|status|state|error|function|custom|(.*_)?(id|name|signature)|.*[a-z](Id|Name|Signature|Executed)"
)
_SHOWN_AS_JSON = frozenset(
    {"data", "tool_reference", "tool_addition", "tool_removal", "tool-approval-request", "tool-approval-response"}
)
_RESULTS = ("tool_result", "tool-result", "tool_call_response")


def content_pieces(holder: Any, key: str | int) -> list[Piece]:
    """Read the content under `key`. Content with no part in it is a structured answer, and is shown whole."""
    content = holder[key]
    if content is None:
        return []
    if isinstance(content, str):
        return [words(holder, key)]
    if not isinstance(content, list):
        return _single(content)
    if not any(isinstance(item, list) or _is_part(item) for item in content):
        return [piece for place in range(len(content)) for piece in content_pieces(content, place)]
    return part_pieces(holder, key)


def part_pieces(holder: Any, key: str | int) -> list[Piece]:
    """Read the part or parts under `key`, and refuse any that is unknown."""
    value = holder[key]
    if isinstance(value, list):
        pieces = []
        for place, item in enumerate(value):
            pieces += content_pieces(value, place) if isinstance(item, list) else part_pieces(value, place)
        return pieces
    if value is None or isinstance(value, str):
        return content_pieces(holder, key)
    read = _part(value) if isinstance(value, Mapping) else None
    if read is None:
        raise unknown("a part", value)
    return read


def holds_results(content: Any) -> bool:
    """Say whether a tool's message holds parts that are results, and not the result itself."""
    if not isinstance(content, list):
        return False
    return any(type_of(part) in (*_RESULTS, "tool-approval-response") or _is_bedrock_result(part) for part in content)


def tool_call(value: Any) -> Piece:
    """Read a call, whether its name and arguments stand in it or under `function`."""
    if not isinstance(value, Mapping):
        raise unknown("a tool call", value)
    inner = first(value, "function", "custom")
    fields = inner if isinstance(inner, Mapping) and inner else value
    if not any(key in fields for key in _ARGUMENTS) and any(isinstance(item, dict) for item in fields.values()):
        raise unknown("a tool call", fields)
    unread = {key: item for key, item in {**value, **fields}.items() if item and not _ABOUT_A_CALL.fullmatch(key)}
    if unread and first(fields, *_ARGUMENTS) is None:
        raise unknown("a tool call", {**value, **fields})
    arguments = next((fields[key] for key in _ARGUMENTS if fields.get(key)), None)
    return call(first(fields, "name", "toolName", "function"), arguments, first(value, "toolCallId", "id"))


def invocation(part: Any) -> list[Piece]:
    """Read a tool part of the AI SDK, which holds a call and, once there is one, its result."""
    if not isinstance(part, Mapping):
        raise unknown("a tool invocation", part)
    tool = part.get("toolName") or type_of(part).removeprefix("tool-")
    asked = call(tool, first(part, "input", "args", "rawInput"), part.get("toolCallId"))
    if part.get("state") in ("output-error", "output-denied"):
        return [asked, result(results.data(part.get("errorText") or part["state"]), tool, failed=True)]
    if part.get("state") in ("output-available", "result") or first(part, "output", "result") is not None:
        return [asked, result(results.output(first(part, "output", "result")), tool)]
    return [asked]


def _is_bedrock_result(part: Any) -> bool:
    return isinstance(part, Mapping) and isinstance(part.get("toolResult"), Mapping)


def _is_part(item: Any) -> bool:
    return isinstance(item, Mapping) and bool(type_of(item) or keyed_part(item) is not None)


def _single(content: Any) -> list[Piece]:
    """Read content that is one object or number. Its `type` may well be a word of the answer's own."""
    is_text = type_of(content) in results.TEXT_TYPES and isinstance(content.get("text"), str)
    if is_text or type_of(content) in ("tool_use", "tool_result"):
        return _part(content) or []
    return [results.output(content)]


def _part(part: Fields) -> list[Piece] | None:
    kind = type_of(part)
    if not kind:
        return keyed_part(part)
    if kind in _UNSAID:
        return []
    if kind in results.TEXT_TYPES:
        return _text(part)
    if kind in _CALLS:
        return [tool_call(part)]
    if kind in _READERS:
        return _READERS[kind](part)
    if kind in _SHOWN_AS_JSON or kind.startswith("data-"):
        return [results.data(part)]
    if kind.endswith("_tool_result"):
        return [_server_result(part)]
    if kind.startswith("tool-") and ("toolCallId" in part or "state" in part):
        return invocation(part)
    if is_item(part):  # LangChain keeps the items of a response as the parts of one message.
        return item_pieces(part)
    plain, medium = results.document(part), media.kind_of_part(part)
    if plain:
        return [plain]
    return [results.attachment(part, medium)] if medium else None


def _text(part: Fields) -> list[Piece] | None:
    for key in ("text", "refusal", "content"):
        if isinstance(part.get(key), str) and part[key]:
            return [words(part, key)]
    text = part.get("text")
    if isinstance(text, Mapping) and isinstance(text.get("value"), str):  # OpenAI's Assistants API.
        return [words(text, "value")]
    if text:
        return [results.lines(text)]
    is_empty = "" in (text, part.get("refusal"), part.get("content")) or filled(part).keys() == {"type"}
    return [] if is_empty else None


def _anthropic_result(part: Fields) -> list[Piece] | None:
    if "content" not in part and filled(part).keys() & {"output", "result", "response", "text"}:
        return None
    # It stays in the turn of its message, and unnamed: stored replies are keyed on that text.
    return [replace(result(results.lines(part.get("content")), failed=part.get("is_error")), kind="other")]


def _server_result(part: Fields) -> Piece:
    content = first(part, "content", "output")
    failed = part.get("is_error") or part.get("status") == "error" or type_of(content).endswith("_error")
    return result(results.server_output(content), None, first(part, "tool_use_id", "tool_call_id"), failed)


def _telemetry_result(part: Fields) -> list[Piece] | None:
    keys = ("response", "result", "server_tool_call_response")
    if not any(key in part for key in keys) and filled(part).keys() - {"type", "id", "name"}:
        return None
    return [result(results.output(first(part, *keys)), part.get("name"), part.get("id"))]


def _sdk_result(part: Fields) -> list[Piece] | None:
    if "output" not in part and "result" not in part:
        return None
    given, failed = first(part, "output", "result"), part.get("isError")
    if type_of(given) in ("text", "json", "content", "error-text", "error-json") and "value" in given:
        given, failed = given["value"], type_of(given).startswith("error")
    return [result(results.output(given), part.get("toolName"), part.get("toolCallId"), failed)]


def _source(part: Fields) -> list[Piece]:
    source = part["source"] if isinstance(part.get("source"), Mapping) else part
    return [results.titled("source", [source.get("title"), first(source, "url", "filename")], Piece(""))]


def _summary(part: Fields) -> list[Piece] | None:
    if part.get("content"):
        return [results.titled("summary of earlier turns", [], results.data(part["content"]))]
    return item_pieces(part) if is_item(part) else None


_READERS: dict[str, Callable[[Fields], list[Piece] | None]] = {
    "tool_result": _anthropic_result,
    "compaction": _summary,
    "tool_call_response": _telemetry_result,
    "server_tool_call_response": _telemetry_result,
    "tool-result": _sdk_result,
    "tool-invocation": lambda part: invocation(part.get("toolInvocation")),
    "dynamic-tool": invocation,
    "source": _source,
    "source-url": _source,
    "source-document": _source,
    "non_standard": lambda part: part_pieces(part, "value") if part.get("value") else None,
}
