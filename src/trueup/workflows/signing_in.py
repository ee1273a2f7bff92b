"""Finds out who is asking."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from trueup.domain.access import Actor, NotSignedInError
from trueup.ledger import members
from trueup.ledger.database import Ledger

TOKEN_VARIABLE = "TRUEUP_TOKEN"

# What coding agents set in the environment of the commands that they run.
AGENT_MARKERS = (
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_CHILD_SESSION",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_CI",
    "OPENCODE",
    "OPENCODE_PID",
    "GEMINI_CLI",
    "AI_AGENT",
    "AGENT",
)

_given_token: ContextVar[str | None] = ContextVar("token", default=None)


@contextmanager
def acting_as(token: str | None) -> Iterator[None]:
    """Within the block, this thread or task acts for the token's holder, and `TRUEUP_TOKEN` is not read.

    None stands for a caller who showed no token.
    """
    before = _given_token.set(token or "")
    try:
        yield
    finally:
        _given_token.reset(before)


def current_token() -> str | None:
    """None when the process itself is asking and has no token; empty when someone else is, and showed none."""
    given = _given_token.get()
    return (os.environ.get(TOKEN_VARIABLE, "").strip() or None) if given is None else given.strip()


def identify(ledger: Ledger | None, token: str | None) -> Actor | None:
    """None when the workspace has members and no token was shown."""
    if ledger is None:
        return _whoever_runs_it()
    with ledger.reading() as connection:
        if not members.any_exist(connection):
            return _whoever_runs_it()
        if not token:
            return None
        member = members.holder_of(connection, token)
    if member is None:
        raise NotSignedInError(f"the token belongs to no member of this workspace. Check {TOKEN_VARIABLE}.")
    if member.revoked:
        raise NotSignedInError(f"the token was revoked on {member.revoked[:10]}. Ask an owner for a new one.")
    return Actor(member.name, member.role, member.kind)


def _whoever_runs_it() -> Actor:
    for marker in AGENT_MARKERS:
        if os.environ.get(marker, "").strip().casefold() not in ("", "0", "false"):
            return Actor(f"a coding agent ({marker} is set)", "owner", "agent", signed_in=False)
    return Actor(os.environ.get("USER") or os.environ.get("USERNAME") or "local", "owner", "person", signed_in=False)
