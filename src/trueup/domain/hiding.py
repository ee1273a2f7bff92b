"""Takes out the truth that people write beside the work: into its entries and its messages."""

import json
from functools import lru_cache
from typing import Any

from trueup.domain.case import HIDDEN, SHOWN, structured
from trueup.domain.names import slug
from trueup.domain.role import role_of
from trueup.domain.transcript import NoReplyError, Turn, is_chat, is_plain, reply_places, turns

OUTPUTS = ("output", "output_a", "output_b")


@lru_cache(maxsize=4096)
def spelling(name: object) -> str:
    """Makes `knownIssues`, `Known issues` and `known_issues` one key."""
    return slug(str(name)).replace("_", "")


TRUTH = frozenset(
    map(spelling, ("label", "human_label", "human_labels", "known_issues", "known_issue", "critique", "label_notes"))
)
_ANYWHERE = TRUTH | {"role"}
# Deeper in the work, `score` or `expected` is more likely the work's own word. So is `weight` anywhere.
_BESIDE_THE_WORK = _ANYWHERE | set(map(spelling, HIDDEN - {"weight"}))
_TOOL_DATA = ("arguments", "args", "response", "result", "results", "outputs", "json", "value")
_VERBATIM = frozenset({*SHOWN, "content", *_TOOL_DATA} - {"messages"})


@lru_cache(maxsize=64)
def without_truth(column: str, text: str, by_entry: bool) -> str:
    """Gives a cell as a judge may see it. Unless it goes `by_entry`, only items with an `output` are entries."""
    items = structured(text) if text.lstrip().startswith("[") else None
    if not isinstance(items, list) or all(map(is_plain, items)):
        return text
    if column == "messages" or is_chat(items):
        shown = [_message(item) for item in items]
    elif column not in OUTPUTS:
        return text
    elif by_entry:
        shown = [_without(item, _BESIDE_THE_WORK) for item in items]
    else:
        shown = [_without(item, _ANYWHERE) if is_entry(item) else item for item in items]
    return text if shown == items else json.dumps(shown, ensure_ascii=False)


@lru_cache(maxsize=64)
def turns_in(messages: str | None) -> list[Turn]:
    """Reads a cell of `messages` as a judge may see it. One case's chat is asked for several times in a row."""
    try:
        return turns(structured(without_truth("messages", messages, False))) if messages else []
    except NoReplyError:
        return []


def has_reply(conversation: list[Turn], whole: bool) -> bool:
    """Whether there is work in the chat. Judged `whole`, it may be by a speaker of any name."""
    if whole:
        return any(turn.role not in ("user", "system", "tool") for turn in conversation)
    return bool(reply_places(conversation))


def is_entry(item: Any) -> bool:
    """Whether it is a case in small."""
    return isinstance(item, dict) and "output" in map(spelling, item)


def _message(message: Any) -> Any:
    # A message's role is its speaker, who may well be called `expert`.
    shown = _without(message, _BESIDE_THE_WORK - {"role"})
    if isinstance(shown, dict) and isinstance(shown.get("content"), list):
        blocks = [_without(block, _ANYWHERE) if _is_text(block) else block for block in shown["content"]]
        return shown | {"content": blocks}
    return shown


def _is_text(block: Any) -> bool:
    return isinstance(block, dict) and "type" in block and "text" in block


def _without(value: Any, hidden: frozenset[str]) -> Any:
    if isinstance(value, list):
        return [_without(item, hidden) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: part if key.strip().casefold() in _VERBATIM else _without(part, _ANYWHERE)
        for key, part in value.items()
        if spelling(key) not in hidden or (spelling(key) == "role" and not role_of(str(part)))
    }
