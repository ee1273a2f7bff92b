"""Keeps an edit of `trueup.toml` from lowering what arming asks, until a person approves it."""

from typing import Self

from trueup.domain.access import NotAllowedError
from trueup.domain.model import Model
from trueup.domain.settings import AuditRates, Bar, Settings, looser
from trueup.ledger import events
from trueup.ledger.database import Ledger

_EVENT = "bars_approved"


class _Demands(Model):
    bars: dict[str, Bar]
    waive: dict[str, str]
    critical: list[str]
    audit: AuditRates

    @classmethod
    def of(cls, settings: Settings) -> Self:
        critical = [name.casefold() for name, stage in settings.stages.items() if stage.critical]
        return cls(
            bars=settings.bars,
            waive={str(k): why for k, why in settings.waive.items()},
            critical=critical,
            audit=settings.audit,
        )


def loosened(ledger: Ledger, settings: Settings) -> list[str]:
    """Each way in which the settings ask less than those last approved, or than the defaults if none were."""
    approvals = events.history(ledger, _EVENT)
    before = _Demands.model_validate(approvals[-1].data) if approvals else _Demands.of(Settings())
    after = _Demands.of(settings)
    changes = [
        f"{name} goes from {_described(old)} to {_described(after.bars[name])}"
        for name, old in before.bars.items()
        if looser(name, after.bars[name], old)
    ]
    for (verdicts, was), (_, rate) in zip(before.audit, after.audit, strict=True):
        if rate < was:
            changes.append(f"the audit of {verdicts} goes from {was:g} to {rate:g}")
    changes += [f"{name} is waived ({why})" for name, why in after.waive.items() if name not in before.waive]
    return changes + [f"stage {name} is no longer critical" for name in before.critical if name not in after.critical]


def approve(ledger: Ledger, settings: Settings, by: str) -> list[str]:
    """Returns what was loosened."""
    changes = loosened(ledger, settings)
    events.record(ledger, _EVENT, by, _Demands.of(settings).model_dump())
    return changes


def require_approved(ledger: Ledger, settings: Settings) -> None:
    if changes := loosened(ledger, settings):
        raise NotAllowedError(
            f"trueup.toml asks less of a judge than was approved: {'; '.join(changes)}. "
            "Undo the edit, or accept it with: trueup member approve-bars"
        )


def _described(bar: Bar) -> str:
    return f"{bar.target:g}" + ("" if bar.floor is None else f" (floor {bar.floor:g})")
