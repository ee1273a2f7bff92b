"""The reports of the gate, and of the steps that arm and watch it."""

from typing import Annotated, Literal

from pydantic import Field, computed_field

from trueup.domain.arming import NO_RUBRIC, Arming, ArmingEvent
from trueup.domain.judgment import CAUSES
from trueup.domain.redaction import EMPTIED, Redacted
from trueup.domain.report import Part, Report, Spend, State
from trueup.domain.result import CalibrationReport, Result


class AttemptsReport(Report):
    kind: str = "attempts"
    id: str | None = None
    """Set when the command was about one attempt."""
    added: int = 0
    settled: int = 0
    unchanged: int = 0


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


class Drawn(Part):
    stage: str
    rubric: str | None = None
    accepted: int
    reworked: int
    available: int


class CaptureReport(Report):
    kind: str = "capture"
    corpus: str
    name: str
    description: str | None = None
    since: str | None = None
    cases: int
    pairs: list[Drawn] = Field(default_factory=list)
    next: str = ""
    """The command that scores it."""


class Pair(Part):
    stage: str
    rubric: str | None = None
    judge: str | None = None
    armed: bool = False
    reason: str
    lacks: list[str] = Field(default_factory=list)
    next: str | None = None
    """A command that brings it closer to being armed."""
    arming: Arming | None = None
    """The latest, whether or not it still holds."""
    open_audits: int = 0
    history: list[ArmingEvent] = Field(default_factory=list)


class StatusReport(Report):
    kind: str = "status"
    pairs: list[Pair] = Field(default_factory=list)


class CertificateReport(StatusReport):
    kind: str = "certificate"
    file: str
    written: bool = False


_EXIT_SENT_BACK, _EXIT_NO_VERDICT = 1, 4


def _cause_only(said: str) -> str:
    return next((cause for cause in CAUSES.values() if said.startswith(cause)), "the judge was not reached")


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
    reason: Annotated[str | None, EMPTIED] = None
    no_verdict: Annotated[str | None, Redacted(_cause_only)] = None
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


class ScoringRow(Part):
    """Where one judge and rubric stand on the corpus. It can be read while a run goes on."""

    stage: str
    rubric: str
    judge: str
    scoring_run: str
    repeat_run: str | None = None
    status: str
    """That of the later of the two runs."""
    done: int = 0
    total: int = 0
    models: list[str] = Field(default_factory=list)
    spend: Spend = Field(default_factory=Spend)
    """By this judge on this stage, in completed runs."""


class ScoringReport(CalibrationReport):
    kind: str = "scoring"
    name: str | None = None
    description: str | None = None
    scoring_run: str | None = None
    pairs: list[Pair] = Field(default_factory=list)
    runs: list[ScoringRow] = Field(default_factory=list)
    unfinished_spend: Spend | None = None
    """By the corpus's failed, incomplete and running runs."""
    command: str | None = None
    """What scores the corpus, as it was last scored. Only a corpus's report has it."""

    def run_of(self, result: Result) -> str | None:
        """Finds the run that holds a result's judgments, since a corpus's results may come from several."""
        own = (result.stage, result.rubric or NO_RUBRIC, result.judge)
        return next((row.scoring_run for row in self.runs if (row.stage, row.rubric, row.judge) == own), self.run)


Source = Literal["corpus", "audit"]
Error = Literal["false_fail", "false_pass"]


class Signal(Part):
    """One kind of error, as seen in one source since the arming."""

    source: Source
    error: Error
    usual: float
    """For the corpus, the rate at arming. For audits, the highest rate that the arming allows."""
    rate: float | None
    n: int
    recent_rate: float | None
    """Since the likeliest start of a rise."""
    recent_n: int
    evidence: float
    needed: float
    """The evidence that disarms."""

    @property
    def decisive(self) -> bool:
        return self.evidence >= self.needed


class WatchedPair(Part):
    stage: str
    rubric: str
    judge: str
    state: State
    armed: bool
    reason: str | None = None
    """Why it is not armed, or could not be watched."""
    judged: int = 0
    """Cases judged again in this run."""
    no_verdict: int = 0
    signals: list[Signal] = Field(default_factory=list)


class WatchReport(Report):
    kind: str = "watch"
    pairs: list[WatchedPair] = Field(default_factory=list)

    @property
    def about(self) -> str:
        return ", ".join(pair.stage for pair in self.pairs)
