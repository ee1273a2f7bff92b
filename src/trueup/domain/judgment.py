"""One answer from a judge, or the reason why there is none."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

Cause = Literal[
    "refused",
    "cut_off",
    "too_long",
    "unreadable",
    "off_scale",
    "conflicting",
    "error",
    "not_recorded",
    "unscored",
    "tie",
    "no_reply",
    "no_work",
    "attachment",
    "unfilled",
]

WARN = "warn"

CAUSES: Mapping[str, str] = {
    "refused": "the judge refused",
    "cut_off": "the reply was cut off (raise the judge's max_tokens)",
    "too_long": "the case is too long for the judge",
    "unreadable": "the reply holds no verdict that could be read",
    "off_scale": "the answer is not on the rubric's scale",
    "conflicting": "the reply holds conflicting verdicts",
    "error": "the judge ended with an error",
    "not_recorded": "no verdict was recorded",
    "unscored": "the verdict rests on a criterion that the judge could not score",
    "tie": "the panel has no majority",
    "no_reply": "the chat has no assistant reply to judge",
    "no_work": "the case has nothing at the path of the work",
    "attachment": "the case holds an image or other attachment that the judge cannot be shown",
    "unfilled": "the case cannot fill the prompt's slots",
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
    """JSON: `criteria` and `findings` and, under a scored rubric, `tier`, `before_caps` and `caps`.

    A panel adds its members' `votes`.
    """
    model: str | None = None
    usd: float | None = None

    @property
    def tier(self) -> str | None:
        """The verdict, but `warn` for scored work that only just goes through."""
        return self.verdict and (self.detail or {}).get("tier", self.verdict)


@dataclass(frozen=True, slots=True)
class Finding:
    """One fault that a judge or a test points at."""

    message: str = ""
    criterion: str | None = None
    error: str | None = None
    """Its kind, as the criterion's deductions name it."""
    severity: str = "warn"
    quote: str | None = None
    start: int | None = None
    end: int | None = None
    """Where the quote stands in the output, or in its entry."""
    entry: int | None = None
    supported: bool = True
    """False when the judged text does not hold the quote. Such a finding counts for nothing."""

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def no_verdict(cause: Cause, reason: str | None = None) -> Judgment:
    return Judgment(cause=cause, reason=reason)
