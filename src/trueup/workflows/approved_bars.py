"""Keeps an edit of `trueup.toml` from lowering what arming asks, until a person approves it."""

from typing import Any

from trueup.domain.access import NotAllowedError
from trueup.domain.settings import Bar, Settings, looser
from trueup.ledger import events
from trueup.ledger.database import Ledger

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
