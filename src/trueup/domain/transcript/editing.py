"""Changes the words of a chat's last reply, and leaves its form and all else as they are."""

from copy import deepcopy
from typing import Any

from trueup.domain.transcript.conversation import reply_places, turns
from trueup.domain.transcript.pieces import Piece


def reply_text(messages: Any) -> str | None:
    """Return the words of the last reply, without its tool calls. Return None where it has none."""
    return "\n".join(piece.text for piece in _words(messages)) or None


def with_reply_text(messages: Any, text: str) -> Any:
    """Return a copy of the chat in which `reply_text` is `text`."""
    messages = deepcopy(messages)
    pieces = _words(messages)
    for piece, share in zip(pieces, _shares(text, [piece.text for piece in pieces]), strict=True):
        if piece.slot and share != piece.text:
            holder, key = piece.slot
            holder[key] = share
            for holder, key in piece.copies:
                holder[key] = ""
    return messages


def _words(messages: Any) -> list[Piece]:
    conversation = turns(messages)
    return [piece for place in reply_places(conversation) for piece in conversation[place].pieces if piece.slot]


def _shares(text: str, old: list[str]) -> list[str]:
    """Divide new text among the parts of the old, so that the parts that did not change stay where they were."""
    shares = _by_lines(text, old)
    if "\n".join(share for share in shares if share) == text:
        return shares
    return [text, *[""] * (len(old) - 1)]  # An empty part is not shown, which would lose a blank line.


def _by_lines(text: str, old: list[str]) -> list[str]:
    changing, kept = list(old), list[str]()
    while len(changing) > 1 and text.endswith("\n" + changing[-1]):
        kept.insert(0, changing.pop())
        text = text.removesuffix("\n" + kept[0])
    lines, shares = text.split("\n"), []
    for part in changing[:-1]:
        count = part.count("\n") + 1
        shares.append("\n".join(lines[:count]))
        lines = lines[count:]
    return [*shares, "\n".join(lines), *kept]
