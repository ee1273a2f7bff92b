"""The cases on which a judge and the label differ."""

from pydantic import Field

from trueup.domain.reports.base import Part, Report


class Evidence(Part):
    """One of the judge's findings, and the words that it rests on."""

    message: str = ""
    quote: str | None = None
    start: int | None = None
    end: int | None = None
    entry: int | None = None


class Disagreement(Part):
    id: str
    judge: str
    rubric: str | None = None
    order: str | None = None
    label: str
    verdict: str | None = None
    cause: str | None = None
    reason: str | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    shown: dict[str, str] = Field(default_factory=dict)
    """The case's input and work."""


class DisagreementReport(Report):
    kind: str = "disagreements"
    errors: list[Disagreement] = Field(default_factory=list)


REPORT = DisagreementReport
