"""The parts of Gemini and Bedrock Converse, which have no `type`: a part's key says what it is."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from trueup.domain.transcript import media, results
from trueup.domain.transcript.pieces import Fields, Piece, call, filled, first, joined, result, unknown

_BESIDE_CONTENT = ("thought", "thought_signature", "media_resolution", "media_processing")


def keyed_part(part: Fields) -> list[Piece] | None:
    """Read a part, or return None where it is of neither form."""
    keys = {_snake(key): key for key in filled(part)}
    content = [name for name in keys if name not in _BESIDE_CONTENT and not name.endswith("_metadata")]
    if not content:
        return [] if keys.keys() & _BESIDE_CONTENT else None
    if len(content) > 1:
        return None
    name = content[0]
    value = part[keys[name]]
    if name == "text" and isinstance(value, str):
        return [] if part.get("thought") else [words(part, keys[name])]
    if not isinstance(value, Mapping):
        return None
    kind = media.kind_of_part(part)
    if kind:
        return [results.attachment(part, kind)]
    if name == "document" and not isinstance(value.get("source"), Mapping):
        return None
    return _READERS[name](value) if name in _READERS else None


def words(holder: Any, key: str | int) -> Piece:
    """Read text, and note where it stands."""
    return Piece(holder[key], "words", media.kinds_in_text(holder[key]), slot=(holder, key))


def _snake(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key).lower()


def _function_response(response: Fields) -> list[Piece]:
    body = joined([results.data(response.get("response")), results.lines(response.get("parts"))])
    return [result(body, response.get("name"), response.get("id"))]


def _code_result(outcome: Fields) -> list[Piece]:
    failed = outcome.get("outcome") in ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
    return [result(results.data(outcome.get("output")), "code_execution", failed=failed)]


def _tool_result(block: Fields) -> list[Piece]:
    return [result(_result_blocks(block.get("content")), None, block.get("toolUseId"), block.get("status") == "error")]


def _result_blocks(blocks: Any) -> Piece:
    if not isinstance(blocks, list):
        return results.data(blocks)
    pieces = []
    for block in blocks:
        if not isinstance(block, Mapping):
            pieces.append(results.data(block))
        elif filled(block).keys() == {"json"}:
            pieces.append(results.data(block["json"]))
        else:
            pieces += keyed_part(block) or [results.data(block)]
    return joined(pieces)


def _document(document: Fields) -> list[Piece]:
    body = first(document["source"], "text", "content")
    if body is None:
        raise unknown("a document's source", document["source"])
    return [results.titled("document", [document.get("name"), document.get("context")], _result_blocks(body))]


def _search_result(found: Fields) -> list[Piece]:
    titles = [found.get("title"), found.get("source")]
    return [results.titled("search result", titles, _result_blocks(found.get("content")))]


def _guarded(content: Fields) -> list[Piece] | None:
    text = content.get("text")
    if isinstance(text, Mapping) and isinstance(text.get("text"), str):
        return [words(text, "text")]
    return keyed_part(content)


def _cited(block: Fields) -> list[Piece] | None:
    pieces = []
    for item in block.get("content") or []:
        read = keyed_part(item) if isinstance(item, Mapping) else None
        if read is None:
            return None
        pieces += read
    return pieces


def _server_tool(block: Fields) -> Any:
    return first(block, "toolType", "tool_type")


def _tool_response(block: Fields) -> list[Piece]:
    return [replace(_function_response(block)[0], tool=_server_tool(block))]


_READERS: dict[str, Callable[[Fields], list[Piece] | None]] = {
    # Gemini
    "function_call": lambda block: [call(block.get("name"), first(block, "args", "arguments"), block.get("id"))],
    "function_response": _function_response,
    "executable_code": lambda block: [call("code_execution", block.get("code"))],
    "code_execution_result": _code_result,
    "tool_call": lambda block: [call(_server_tool(block), block.get("args"), block.get("id"))],
    "tool_response": _tool_response,
    # Bedrock
    "tool_use": lambda block: [call(block.get("name"), block.get("input"), block.get("toolUseId"))],
    "tool_result": _tool_result,
    "document": _document,
    "search_result": _search_result,
    "guard_content": _guarded,
    "citations_content": _cited,
    "reasoning_content": lambda block: [],
    "cache_point": lambda block: [],
}
