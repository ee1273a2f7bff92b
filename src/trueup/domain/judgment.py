"""One answer from a judge, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Cause = Literal["refused", "cut_off", "too_long", "unreadable", "off_scale", "conflicting", "error", "not_recorded"]

CAUSES: Mapping[str, str] = {
    "refused": "the judge refused",
    "cut_off": "the reply was cut off (raise the judge's max_tokens)",
    "too_long": "the case is too long for the judge",
    "unreadable": "the reply holds no verdict that could be read",
    "off_scale": "the answer is not on the rubric's scale",
    "conflicting": "the reply holds conflicting verdicts",
    "error": "the judge ended with an error",
    "not_recorded": "no verdict was recorded",
}


@dataclass(frozen=True, slots=True)
class Judgment:
    verdict: str | None = None
    """In the scale's own spelling. For a pair it names the case's own side, whatever the order shown."""
    cause: Cause | None = None
    """Set exactly when there is no verdict."""
    reason: str | None = None
    score: float | None = None
    """The number behind the verdict, where there is one."""
    detail: Mapping[str, Any] | None = None
    """JSON: the answer to each criterion, under `criteria`."""
    model: str | None = None
    usd: float | None = None


def no_verdict(cause: Cause, reason: str | None = None) -> Judgment:
    return Judgment(cause=cause, reason=reason)
