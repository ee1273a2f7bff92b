"""The attempts that wait for a person's check. The gate's verdict is withheld, so that it cannot sway them."""

from pydantic import Field

from trueup.domain.reports.base import Part, Report


class Waiting(Part):
    id: str
    stage: str
    time: str
    shown: dict[str, str] = Field(default_factory=dict)


class AuditQueue(Report):
    kind: str = "audit_queue"
    waiting: int = 0
    attempts: list[Waiting] = Field(default_factory=list)
    """The oldest of them."""


REPORT = AuditQueue
