"""Chat transcripts, in OpenAI's or Anthropic's form, as plain text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.limits import TOO_DEEP

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}


@dataclass(frozen=True, slots=True)
class Turn:
    role: str
    text: str

    def __str__(self) -> str:
        # Indenting keeps a line such as "user: thanks" inside a reply from reading as a turn.
        return f"{self.role}: " + self.text.replace("\n", "\n  ")


def turns(messages: Any) -> list[Turn]:
    """Raises `InputError` with the cause, for the caller to place."""
    if not isinstance(messages, list) or not messages:
        raise InputError(f"messages must be a JSON list of objects with a role and a content, not {TOO_DEEP}")
    return [_turn(message, place) for place, message in enumerate(messages, 1)]


def last_reply(conversation: list[Turn]) -> tuple[str, str]:
    """What came before the assistant's last reply, and that reply."""
    for place in range(len(conversation) - 1, -1, -1):
        if conversation[place].role == "assistant":
            return whole(conversation[:place]), conversation[place].text
    raise InputError("messages holds no assistant reply to judge")


def whole(conversation: list[Turn]) -> str:
    return "\n".join(map(str, conversation))


def _turn(message: Any, place: int) -> Turn:
    if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
        raise InputError(f"message {place} has no role")
    role = message["role"].strip().casefold()
    content = message.get("content")
    if isinstance(content, list) and content and all(_is(block, "tool_result") for block in content):
        role = "tool"  # Anthropic's form files tool results under the user.
    calls = [*_items(message.get("tool_calls")), *_items(message.get("function_call"))]
    parts = [_content(content), _content(message.get("refusal")), *map(_tool_call, calls)]
    return Turn(_ROLES.get(role, role), "\n".join(part for part in parts if part))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _is(block: Any, *kinds: str) -> bool:
    return isinstance(block, Mapping) and block.get("type") in kinds


def _content(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list):
        return "\n".join(text for block in content if (text := _content(block)))
    if _is(content, "thinking", "redacted_thinking", "reasoning"):
        return ""  # Not part of what the assistant said.
    if _is(content, "tool_use", "server_tool_use"):
        return _tool_call(content)
    if _is(content, "tool_result"):
        return ("[error] " if content.get("is_error") else "") + _content(content.get("content"))
    if _is(content, "text", "input_text", "output_text", "refusal"):
        return _content(content.get("text") or content.get("refusal"))
    if _is(content, "image", "image_url", "input_image", "input_audio", "file", "document"):
        return f"[{content['type']} not shown]"
    return json.dumps(content, ensure_ascii=False)


def _tool_call(call: Any) -> str:
    function = (call.get("function") or call) if isinstance(call, Mapping) else None
    if not isinstance(function, Mapping):
        raise InputError("a tool call must be an object with a name")
    arguments = function.get("arguments") or function.get("input") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return f"[calls {function.get('name')}({text})]"
