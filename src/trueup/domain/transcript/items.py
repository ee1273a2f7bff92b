"""The items of OpenAI's Responses API other than messages: calls of tools, and what they gave back."""

from typing import Any

from trueup.domain.transcript import results
from trueup.domain.transcript.pieces import Fields, Piece, call, filled, first, not_shown, result, type_of

# Reasoning and settings, which nobody in the chat said.
_UNSAID = frozenset(
    {"reasoning", "reasoning_deadline", "mcp_list_tools", "additional_tools", "configuration_update"}
    | {"compaction_trigger"}
)
_NAMED_CALLS = ("function_call", "custom_tool_call", "mcp_call", "mcp_approval_request")
_OTHER_OUTPUTS = ("tool_search_output", "program_output", "mcp_approval_response")
_BOOKKEEPING = frozenset(
    {"type", "id", "call_id", "status", "caller", "created_by", "container_id", "execution", "fingerprint", "index"}
    | {"approval_request_id"}
)
_OUTPUTS = ("output", "outputs", "results", "result")


def is_item(value: Any) -> bool:
    """Say whether a value has the type of an item, and one of the fields that the API gives such items."""
    kind = type_of(value)
    if kind in _UNSAID:
        return any(key in value for key in ("id", "summary", "tools", "encrypted_content"))
    if kind == "compaction":
        return "encrypted_content" in value
    if kind in _NAMED_CALLS:
        return "name" in value and ("arguments" in value or "input" in value)
    if kind.endswith("_call_output") or kind in (*_OTHER_OUTPUTS, "program"):
        return any(key in value for key in ("call_id", "output", "approve"))
    return kind.endswith("_call") and ("call_id" in value or {"id", "status"} <= value.keys())


def item_pieces(item: Fields) -> list[Piece]:
    """Read an item. A built-in tool's item may hold both the call and its result."""
    kind, call_id = type_of(item), first(item, "call_id", "approval_request_id", "id")
    if kind in _UNSAID:
        return []
    if kind == "compaction":  # It stands for earlier turns, which only the provider can read.
        return [result(not_shown("encrypted summary"), "compaction")]
    given, error = first(item, *_OUTPUTS), item.get("error")
    failed = bool(error) or item.get("status") == "failed"
    rest = {key: value for key, value in filled(item).items() if key not in (*_BOOKKEEPING, *_OUTPUTS, "error")}
    if kind.endswith("_call_output") or kind in _OTHER_OUTPUTS:
        body = results.output((rest or error) if given is None else given)
        return [result(body, item.get("name"), call_id, failed)]
    if kind in _NAMED_CALLS:
        asked = call(item.get("name"), first(item, "arguments", "input"), first(item, "call_id", "id"))
    else:
        asked = call(kind.removesuffix("_call"), rest, call_id)
    if given is None and not failed:
        return [asked]
    body = not_shown("image") if kind == "image_generation_call" and given else results.output(error or given)
    return [asked, result(body, asked.tool, failed=failed)]
