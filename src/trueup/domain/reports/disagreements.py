"""The cases on which a judge and the label differ."""

from pydantic import Field

from trueup.domain.reports.base import Part, Report


class Disagreement(Part):
    id: str
    judge: str
    rubric: str | None = None
    order: str | None = None
    label: str
    verdict: str | None = None
    cause: str | None = None
    reason: str | None = None
    shown: dict[str, str] = Field(default_factory=dict)
    """The case's input and work."""


class DisagreementReport(Report):
    kind: str = "disagreements"
    errors: list[Disagreement] = Field(default_factory=list)


REPORT = DisagreementReport
