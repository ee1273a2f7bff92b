"""Past runs as a list, as one rubric's history, and as the errors of one."""

from pydantic import Field

from trueup.domain.report import Check, Part, Report, State
from trueup.domain.result import CaseScores, Status


class QuotedFinding(Part):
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
    evidence: list[QuotedFinding] = Field(default_factory=list)
    shown: dict[str, str] = Field(default_factory=dict)
    """The case's input and work."""


class DisagreementReport(Report):
    kind: str = "disagreements"
    errors: list[Disagreement] = Field(default_factory=list)


class HistoryRow(Part):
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
    runs: list[HistoryRow] = Field(default_factory=list)
    file: str | None = None


class RunSummary(Part):
    id: str
    kind: str
    started: str
    status: str
    state: State | None = None
    about: str = ""


class RunList(Report):
    kind: str = "run_list"
    runs: list[RunSummary] = Field(default_factory=list)
