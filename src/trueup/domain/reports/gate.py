"""What the gate did with one piece of work."""

from pydantic import Field, computed_field

from trueup.domain.reports.base import Report

_EXIT_SENT_BACK, _EXIT_NO_VERDICT = 1, 4


class GateReport(Report):
    kind: str = "gate"
    attempt: str
    stage: str
    rubric: str
    judge: str
    armed: bool
    unarmed_because: str | None = None
    verdict: str | None = None
    """On the rubric's own scale."""
    decision: str | None = None
    """The verdict as pass or fail."""
    score: float | None = None
    reason: str | None = None
    no_verdict: str | None = None
    """Why there is none."""
    stopped_by_checks: bool = False
    """A required check failed or could not run, so the judge was not asked. These bind, armed or not."""
    sent_back: bool = False
    skipped: dict[str, str] = Field(default_factory=dict)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit_code(self) -> int:
        if self.sent_back:
            return _EXIT_SENT_BACK
        binding = self.armed or self.stopped_by_checks
        return _EXIT_NO_VERDICT if self.stopped or (binding and self.decision is None) else 0

    @property
    def about(self) -> str:
        return f"{self.stage} · attempt {self.attempt}"


REPORT = GateReport
