"""What a calibration found of the rubric itself. It is part of a result, not a report of its own."""

from typing import Literal

from pydantic import Field

from trueup.domain.reports.base import Part

Status = Literal["uncalibrated", "provisional", "strong"]

RUBRIC_CHECKS = ("detection", "coverage", "controls", "anchors", "spread", "inflation")


class IssueMatch(Part):
    case: str
    issue: str
    detected: bool | None = None
    """None while nobody has said whether one of the candidates reports the issue."""
    by: str
    """criterion, span, pattern, verdict, matcher or overruled."""
    evidence: str | None = None
    candidates: list[str] = Field(default_factory=list)
    key: str | None = None
    """Names this issue together with these candidates, for overruling the matcher."""


class CaseScores(Part):
    id: str
    role: str | None = None
    flawed: bool = False
    tier: str
    scores: list[float]
    before_caps: list[float]
    range: float | None = None
    """Of the scores before caps."""
    criteria: dict[str, float | None] = Field(default_factory=dict)
    """On the first trial, as the tier is."""


class Grading(Part):
    issues: list[IssueMatch] = Field(default_factory=list)
    cases: list[CaseScores] = Field(default_factory=list)
    distribution: list[int] = Field(default_factory=list)
    """The number of cases in each band of one point, from 0 up."""
