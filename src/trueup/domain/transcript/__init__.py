"""Chats, in every common form, as plain text.

Stored replies are keyed on this text, so a change to how a chat is written makes users pay for their calls again.
"""

from trueup.domain.transcript.conversation import (
    NoReplyError,
    Turn,
    after_reply,
    attachments,
    last_reply,
    reply_places,
    turns,
    whole,
)
from trueup.domain.transcript.editing import reply_text, with_reply_text
from trueup.domain.transcript.literals import parsed
from trueup.domain.transcript.shapes import is_chat, is_message, is_plain, system_message, unwrapped

__all__ = [
    "NoReplyError",
    "Turn",
    "after_reply",
    "attachments",
    "is_chat",
    "is_message",
    "is_plain",
    "last_reply",
    "parsed",
    "reply_places",
    "reply_text",
    "system_message",
    "turns",
    "unwrapped",
    "whole",
    "with_reply_text",
]
