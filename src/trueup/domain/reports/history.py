"""Every run of every version of one rubric."""

from pydantic import Field

from trueup.domain.reports.base import Check, Part, Report, State
from trueup.domain.reports.grading import CaseScores, Status


class Entry(Part):
    run: str
    time: str
    version: str | None = None
    """Unknown for recorded verdicts that came without their rubric."""
    judge: str
    stage: str | None = None
    corpus: str | None = None
    state: State
    status: Status | None = None
    checks: dict[str, Check] = Field(default_factory=dict)
    cases: list[CaseScores] = Field(default_factory=list)
    found: int = 0
    missed: list[str] = Field(default_factory=list)
    """The known issues that it did not flag, by case."""
    undecided: int = 0


class History(Report):
    kind: str = "history"
    rubric: str
    version: str | None = None
    """Of the file as it stands."""
    status: Status = "uncalibrated"
    calibrated_by: str | None = None
    """The run that earned the status."""
    commit: str | None = None
    """The commit that brought in this version of the file."""
    runs: list[Entry] = Field(default_factory=list)
    file: str | None = None


REPORT = History
