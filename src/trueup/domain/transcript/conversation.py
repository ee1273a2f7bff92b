"""A chat as turns of plain text, and its last reply."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from trueup.domain.errors import InputError, shown
from trueup.domain.transcript import media
from trueup.domain.transcript.literals import parsed
from trueup.domain.transcript.messages import read_message
from trueup.domain.transcript.pieces import Piece, joined
from trueup.domain.transcript.shapes import ROLES, is_chat, is_message, unwrapped

_NO_REPLY = "messages holds no assistant reply to judge"


class NoReplyError(InputError):
    """The chat can be read, but the assistant says nothing in it."""


@dataclass(frozen=True, slots=True)
class Turn:
    role: str
    text: str
    attachments: tuple[str, ...] = ()
    """The kinds of content that the turn holds and text cannot show, such as `image`."""
    pieces: tuple[Piece, ...] = field(default=(), compare=False, repr=False)

    def __str__(self) -> str:
        # Indenting keeps a line such as "user: thanks" inside a reply from reading as a turn.
        return f"{self.role}: " + self.text.replace("\n", "\n  ")


def turns(messages: Any) -> list[Turn]:
    """Read a chat in any form. Raise `InputError` with the cause, for the caller to place."""
    messages = unwrapped(messages)
    if not messages:
        raise NoReplyError(_NO_REPLY)
    conversation: list[Turn] = []
    calls: list[Piece] = []
    for place, message in enumerate(messages, 1):
        if place > 1 and _is_candidate(message) and _is_candidate(messages[place - 2]):
            raise InputError(f"messages {place - 1} and {place} are alternative replies. Give each a case of its own")
        role, pieces = _read(message, place)
        if role is not None:
            conversation += _turns_of(role, _with_tool_names(pieces, calls))
        elif place == len(messages) and message["type"] == "reasoning":
            # The model was cut off as it thought. Its reply is empty, and is not the one before.
            conversation.append(Turn("assistant", ""))
    return conversation


def reply_places(conversation: list[Turn]) -> range:
    """Return where the last reply stands: the assistant's last turn and those of its own straight before it.

    Raise `InputError` where an unknown speaker comes after it, since that turn may be the reply.
    """
    end = len(conversation)
    while end and conversation[end - 1].role != "assistant":
        end -= 1
        if (role := conversation[end].role) not in ROLES.values():
            raise InputError(
                f"cannot tell whether the role {shown(role, 40)} is the assistant. Name it assistant, user or tool"
            )
    start = end
    while start and conversation[start - 1].role == "assistant":
        start -= 1
    return range(start, end)


def last_reply(conversation: list[Turn]) -> tuple[str, str]:
    """Return what came before the assistant's last reply, and that reply."""
    places = reply_places(conversation)
    if not places:
        raise NoReplyError(_NO_REPLY)
    texts = [conversation[place].text for place in places]
    return whole(conversation[: places.start]), "\n".join(text for text in texts if text)


def after_reply(conversation: list[Turn]) -> list[Turn]:
    """Return the turns that `last_reply` leaves out. The reply did not see them, and they may tell how it was taken."""
    places = reply_places(conversation)
    return conversation[places.stop :] if places else []


def whole(conversation: list[Turn]) -> str:
    """Write every turn under its speaker."""
    return "\n".join(map(str, conversation))


def attachments(value: Any) -> tuple[str, ...]:
    """Return the kinds of attachment in any JSON value or text, each once."""
    if isinstance(value, str) and media.may_hold_media(value):
        value = parsed(value)
    chat = [value] if is_message(value) else value
    if is_chat(chat):
        try:
            return tuple(dict.fromkeys(kind for turn in turns(chat) for kind in turn.attachments))
        except InputError:
            pass  # What is plainly an attachment can still be found.
    return media.kinds_in_data(value)


def _read(message: Any, place: int) -> tuple[str | None, list[Piece]]:
    try:
        return read_message(message)
    except InputError as error:
        cause = str(error)
    except (AttributeError, KeyError, TypeError, RecursionError):
        cause = "a field is of another kind than its form gives it"
    raise InputError(f"message {place} {cause}" if cause.startswith("has ") else f"message {place}: {cause}")


def _is_candidate(message: Any) -> bool:
    """Say whether this is a finished reply as OpenTelemetry lists them, one for each that was asked for."""
    return isinstance(message, Mapping) and bool(message.get("parts")) and message.get("finish_reason") == "stop"


def _with_tool_names(pieces: list[Piece], unanswered: list[Piece]) -> list[Piece]:
    """Name each result by its tool, and keep `unanswered` up to date with the calls that await one."""
    named = []
    for piece in pieces:
        if piece.kind == "call":
            unanswered.append(piece)
        elif piece.kind == "result":
            asked = [call for call in unanswered if call.call_id == piece.call_id]
            tools = {call.tool for call in asked}
            tool = piece.tool or (tools.pop() if len(tools) == 1 else None)
            if tool:
                unanswered[:] = _without_first(unanswered, tool, piece.call_id)
                piece = replace(piece, text=f"[result of {tool}] {piece.text}".rstrip(" "))
        named.append(piece)
    return named


def _without_first(calls: list[Piece], tool: str, call_id: str | None) -> list[Piece]:
    for place, call in enumerate(calls):
        if call.tool == tool and call_id in (None, call.call_id):
            return calls[:place] + calls[place + 1 :]
    return calls


def _turns_of(role: str, pieces: list[Piece]) -> list[Turn]:
    """Give results a turn of their own, so that what a tool said is never judged as the assistant's reply."""
    pieces = [piece for piece in pieces if piece.text or piece.kind != "words"]
    found = []
    for speaker, group in groupby(pieces, lambda piece: "tool" if piece.kind == "result" else role):
        own = tuple(group)
        together = joined(own)
        found.append(Turn(speaker, together.text, together.attachments, own))
    return found or [Turn(role, "")]
