"""Judge prompts as other tools keep them: under their own keys, or with the roles marked in the text."""

import re
from typing import Any

_KEYS = {
    **dict.fromkeys(("prompt", "prompt_template", "template", "user", "user_prompt", "user_template"), "text"),
    **dict.fromkeys(("system", "system_prompt", "system_message"), "system"),
    "messages": "messages",
}
_ROLE = "(system|user|assistant)"
_CHATML = re.compile(rf"<\|im_start\|>{_ROLE}[ \t]*\n(.*?)(?:<\|im_end\|>|\Z)", re.DOTALL)
_ROLE_LINE = re.compile(rf"^(?:# *)?{_ROLE}:[ \t]*$", re.MULTILINE | re.IGNORECASE)


def prompt_settings(document: Any) -> dict[str, Any] | None:
    """Puts a prompt's parts under our keys. None for a document that is no such prompt."""
    if isinstance(document, list):
        return {"messages": document} if _are_messages(document) else None
    if not isinstance(document, dict):
        return None
    if len(document) == 1 and isinstance(named := next(iter(document.values())), dict):
        return prompt_settings(named)
    settings: dict[str, Any] = {}
    for key, value in document.items():
        name = str(key).strip().casefold()
        ours = "messages" if name in (*_KEYS, "input") and _are_messages(value) else _KEYS.get(name, name)
        settings[name if ours in settings or (ours != name and ours in document) else ours] = value
    return settings if any(str(key).strip().casefold() in _KEYS for key in document) or "messages" in settings else None


def marked_messages(text: str) -> list[dict[str, str]]:
    """Splits a text that opens with ChatML's marks, or with a line such as `system:`. Empty for any other."""
    text = text.strip()
    if _CHATML.match(text) and not _CHATML.sub("", text).strip():
        turns = _CHATML.findall(text)
    elif _ROLE_LINE.match(text):
        _, *parts = _ROLE_LINE.split(text)
        turns = list(zip(parts[::2], parts[1::2], strict=True))
    else:
        return []
    if turns[-1][0].casefold() == "assistant" and not turns[-1][1].strip():
        turns.pop()  # It only marks where the reply begins.
    ends_with_user = turns and turns[-1][0].casefold() == "user"
    return [{"role": role, "content": content.strip()} for role, content in turns] if ends_with_user else []


def _are_messages(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict | list) for item in value)
