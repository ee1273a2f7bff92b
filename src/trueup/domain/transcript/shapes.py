"""Tells chats and messages from other values, and takes off what they are wrapped in."""

from collections.abc import Mapping
from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.limits import TOO_DEEP
from trueup.domain.transcript.items import is_item
from trueup.domain.transcript.pieces import Fields, first, type_of

ROLES = {
    **dict.fromkeys(("human", "customer", "client", "prompter"), "user"),
    **dict.fromkeys(("ai", "model", "bot", "chatbot", "agent", "gpt", "chatgpt"), "assistant"),
    "developer": "system",
    "function": "tool",
}
SHAREGPT_ROLES = {
    **ROLES,
    **dict.fromkeys(("bing", "bard", "function_call", "tool_call"), "assistant"),
    **dict.fromkeys(("observation", "function_response", "tool_response"), "tool"),
}
_SPEAKERS = frozenset({*ROLES, *ROLES.values()})
_LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "function", "chat")
_LISTS = ("messages", "contents", "conversations")
_SYSTEM = ("system", "systemInstruction", "system_instruction", "system_prompt", "systemPrompt", "instructions")
_REPLIES: tuple[str, ...] = ("choices", "candidates", "output", "response", "completion")
_REPLIES += ("answer", "final_answer", "reply", "result", "prediction", "generation", "outputs", "output_text")
_INPUTS = ("context", "documents", "question", "query")


def is_plain(value: Any) -> bool:
    """Say whether a value is the commonest kind of message: a usual role, its text, and nothing else."""
    has_both = type(value) is dict and len(value) == 2 and type(value.get("content")) is str
    return has_both and value.get("role") in ("system", "user", "assistant")


def is_message(value: Any) -> bool:
    """Say whether a value is one message or item of a chat, in any form."""
    if not isinstance(value, Mapping):
        return is_pair(value)
    if langchain_fields(value) is not None or is_item(value):
        return True
    if is_sharegpt(value):
        return value["from"].strip().casefold() in {*_SPEAKERS, *SHAREGPT_ROLES}
    role = value.get("role")
    if role is None:
        return is_unsigned(value)
    has_body = any(key in value for key in ("content", "parts", "tool_calls", "function_call"))
    return has_body and isinstance(role, str) and role.strip().casefold() in _SPEAKERS


def is_chat(value: Any) -> bool:
    """Say whether a value is a list of messages, bare or wrapped. Its content may still be unreadable."""
    messages = first(value, *_LISTS) if isinstance(value, Mapping) else value
    if not isinstance(messages, list):
        return False
    messages = _unbatched(messages)
    return any(map(is_message, messages)) and all(isinstance(item, Mapping) or is_pair(item) for item in messages)


def unwrapped(value: Any) -> list[Any]:
    """Return the list of messages, with the system prompt that stood beside it. Raise where there is no list."""
    if isinstance(value, list):
        return _unbatched(value)
    if not isinstance(value, Mapping):
        raise InputError(f"messages must be a JSON list of objects with a role and a content, not {TOO_DEEP}")
    lists = [value[key] for key in _LISTS if isinstance(value.get(key), list)]
    if len(lists) != 1:
        raise InputError("messages must be a list, or an object with one list under 'messages' or 'contents'")
    for key in _REPLIES:
        if value.get(key):
            raise InputError(f"messages holds {key!r} beside its list. Add the reply to the list, or give it as output")
    for key in _INPUTS:
        if value.get(key):
            raise InputError(f"messages holds {key!r} beside its list. Add it to the list, or give it a column")
    prompts = [system_message(value[key]) for key in _SYSTEM if value.get(key)]
    return [*prompts, *_unbatched(lists[0])]


def system_message(prompt: Any) -> dict[str, Any]:
    """Make a message of a system prompt that is text, parts, or an object with `parts`."""
    if isinstance(prompt, Mapping):
        return {"role": "system", "parts": prompt.get("parts") or [prompt]}
    return {"role": "system", "content": prompt}


def is_pair(value: Any) -> bool:
    """Say whether a value is LangChain's short form, such as `("human", "Hello")`."""
    if not isinstance(value, list | tuple) or len(value) != 2:
        return False
    role, content = value
    return isinstance(role, str) and role.casefold() in _SPEAKERS and isinstance(content, str | list)


def is_sharegpt(message: Fields) -> bool:
    """Say whether a message has ShareGPT's keys."""
    return message.get("role") is None and isinstance(message.get("from"), str) and "value" in message


def is_unsigned(message: Fields) -> bool:
    """Say whether a message is Gemini's with no role, which its API takes to be the user's."""
    parts = message.get("parts")
    if not isinstance(parts, list) or any(value is not None for key, value in message.items() if key != "parts"):
        return False
    keys = ("text", "inlineData", "inline_data", "fileData", "file_data", "functionResponse", "function_response")
    return any(isinstance(part, Mapping) and first(part, *keys) is not None for part in parts)


def langchain_fields(message: Fields) -> tuple[str, Fields] | None:
    """Return the role and the fields of a LangChain message in any of its serialisations, or else None."""
    kind, fields = type_of(message), message
    if kind == "constructor" and isinstance(message.get("id"), list) and message["id"]:
        kind, fields = str(message["id"][-1]), message.get("kwargs") or {}
    elif isinstance(message.get("data"), Mapping):
        fields = message["data"]
    elif message.get("role") is not None and kind != "chat":
        return None
    kind = kind.removesuffix("Chunk").removesuffix("Message").casefold()
    if kind not in _LANGCHAIN_TYPES or not isinstance(fields, Mapping) or "content" not in fields:
        return None
    return str(fields.get("role")) if kind == "chat" else kind, fields


def _unbatched(messages: list[Any]) -> list[Any]:
    """Take a chat out of the batch of one in which LangChain's callbacks log it."""
    if len(messages) == 1 and isinstance(messages[0], list) and not is_pair(messages[0]):
        return messages[0]
    return messages
