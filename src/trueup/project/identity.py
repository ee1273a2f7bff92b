"""Who is asking, and which bars they have approved."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from trueup.domain.access import Actor, NotAllowedError, NotSignedInError
from trueup.domain.settings import Bar, Settings, looser
from trueup.ledger import events, members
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


_EVENT = "bars_approved"


def approved(ledger: Ledger) -> Settings | None:
    """The bars, waivers, audit rates and critical stages that a person last approved. It holds no other setting."""
    approvals = events.history(ledger, _EVENT)
    return Settings.model_validate(approvals[-1].data) if approvals else None


def approve(ledger: Ledger, settings: Settings, by: str) -> list[str]:
    """Returns what was loosened."""
    changes = _loosened(approved(ledger) or Settings(), settings)
    events.record(ledger, _EVENT, by, _demands(settings))
    return changes


def require_approved(ledger: Ledger, settings: Settings, by: str) -> None:
    """Stricter settings are approved by being used, so that nobody else can take them back."""
    before = approved(ledger) or Settings()
    if changes := _loosened(before, settings):
        raise NotAllowedError(
            f"trueup.toml asks less of a judge than was approved: {'; '.join(changes)}. "
            "Undo the edit, or accept it with: trueup member approve-bars"
        )
    if _demands(settings) != _demands(before):
        approve(ledger, settings, by)


def _demands(settings: Settings) -> dict[str, Any]:
    critical = {name: {"critical": True} for name, stage in settings.stages.items() if stage.critical}
    return settings.model_dump(include={"bars", "waive", "audit"}) | {"stages": critical}


def _loosened(before: Settings, after: Settings) -> list[str]:
    changes = [
        f"{name} goes from {_described(old)} to {_described(after.bars[name])}"
        for name, old in before.bars.items()
        if looser(name, after.bars[name], old)
    ]
    for (verdicts, was), (_, rate) in zip(before.audit, after.audit, strict=True):
        if rate < was:
            changes.append(f"the audit of {verdicts} goes from {was:g} to {rate:g}")
    changes += [f"{name} is waived ({why})" for name, why in after.waive.items() if name not in before.waive]
    return changes + [f"stage {name} is no longer critical" for name in before.stages if not after.stage(name).critical]


def _described(bar: Bar) -> str:
    return f"{bar.target:g}" + ("" if bar.floor is None else f" (floor {bar.floor:g})")
