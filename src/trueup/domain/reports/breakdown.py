"""How a judge's verdicts fall over kinds of work. It is part of a result, not a report of its own."""

from pydantic import Field

from trueup.domain.reports.base import Part


class PassRate(Part):
    """The share of some labelled cases that the judge passed, with its 90% interval."""

    name: str
    n: int
    value: float
    low: float
    high: float
    labelled: float
    """The share of the same cases that their labels pass."""


class Distribution(Part):
    edges: list[float]
    whole: bool = False
    """The scores are whole numbers, each in the middle of its own band."""
    counts: dict[str, list[int]]
    """The scores in each band: of `pass` and `fail` by the label, or of `all`."""


class Breakdown(Part):
    by_length: list[PassRate] = Field(default_factory=list)
    by_author: list[PassRate] = Field(default_factory=list)
    scores: Distribution | None = None
