"""The cheapest judge, panel or cascade that is ready. It is part of a calibration, not a report of its own."""

from pydantic import Field

from trueup.domain.reports.base import Check, Part


class Choice(Part):
    judge: str
    """As a spec, made of the names that the verdicts give."""
    rubric: str | None = None
    usd_per_1000: float
    escalated: float | None = None
    """The share of answers for which a cascade needs its last judge."""
    checks: dict[str, Check]
    """On the confirming half, as the price and the share are."""


class Cheapest(Part):
    stage: str | None = None
    choice: Choice | None = None
    """None unless it was ready on both halves."""
    choosing_cases: int
    confirming_cases: int
    shortlisted: int = 0
    """How many were ready on the first half, and could be put to the second."""
    unpriced: list[str] = Field(default_factory=list)
    """Judges that were left out."""
    estimated: list[str] = Field(default_factory=list)
    """Judges whose price rests on estimated tokens."""
