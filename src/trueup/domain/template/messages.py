"""A prompt that is written as a list of chat messages."""

from typing import Any, Literal

from trueup.domain.model import Model

_ROLES = {"developer": "system", "human": "user", "ai": "assistant", "model": "assistant"}


class Message(Model):
    role: Literal["user", "assistant"]
    content: str


def split_messages(settings: dict[str, Any]) -> dict[str, Any]:
    """Moves a rubric's opening system messages to `system` and, unless it has a `text`, its last message there."""
    given = settings.get("messages")
    if not isinstance(given, list | tuple) or all(isinstance(message, Message) for message in given):
        return settings
    turns = [_turn(message, place) for place, message in enumerate(given, 1)]
    system = [settings["system"]] if settings.get("system") else []
    while turns and turns[0][0] == "system":
        system.append(turns.pop(0)[1])
    text = settings.get("text")
    if not text:
        if not turns or turns[-1][0] != "user":
            raise ValueError("messages: the last must be the user's, for the judge to answer")
        text = turns.pop()[1]
    messages = [{"role": role, "content": content} for role, content in turns]
    return settings | {"system": "\n\n".join(system), "messages": messages, "text": text}


def _turn(message: Any, place: int) -> tuple[str, str]:
    if isinstance(message, dict) and len(message) == 1:  # As in `- user: TEXT`.
        [message] = message.items()
    elif isinstance(message, dict):
        message = message.get("role"), message.get("content")
    role, content = message if isinstance(message, list | tuple) and len(message) == 2 else (None, None)
    blocks = content if isinstance(content, list) else [content]
    texts = [block.get("text") if isinstance(block, dict) else block for block in blocks]
    if not isinstance(role, str) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"messages: message {place} needs a role, and text as its content")
    return _ROLES.get(role.strip().casefold(), role.strip().casefold()), "\n".join(map(str, texts))
