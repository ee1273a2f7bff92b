"""What is found of one judge under one rubric, and the report that lists such results."""

from typing import Annotated, Literal

from pydantic import Field

from trueup.domain.errors import listed
from trueup.domain.redaction import MASKED
from trueup.domain.report import Check, Part, Report, State
from trueup.domain.scale import Kind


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


Status = Literal["uncalibrated", "provisional", "strong"]

RUBRIC_CHECKS = ("detection", "coverage", "controls", "anchors", "spread", "inflation")


class IssueMatch(Part):
    case: str
    issue: Annotated[str, MASKED]
    detected: bool | None = None
    """None while nobody has said whether one of the candidates reports the issue."""
    by: str
    """criterion, span, pattern, verdict, matcher or overruled."""
    evidence: Annotated[str | None, MASKED] = None
    candidates: Annotated[list[str], MASKED] = Field(default_factory=list)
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


class Labellers(Part):
    cases: int
    labels_a_case: int
    agreement: float
    """The chance that two labels of a case are the same."""
    kappa: float | None
    """None where every label is the same."""
    low: float | None
    high: float | None
    left_out: list[str]
    """Values that are not on the scale."""


class Confusion(Part):
    classes: list[str]
    counts: list[list[int]]
    """A row for each label and a column for each verdict, on the first trial."""


class Result(Part):
    judge: str
    rubric: str | None = None
    stage: str | None = None
    state: State
    status: Status | None = None
    """Of the rubric, where the cases hold known issues or controls."""
    no_verdict: int = 0
    """Answers of the first trial that hold no verdict."""
    checks: dict[str, Check] = Field(default_factory=dict)
    figures: dict[str, float | None] = Field(default_factory=dict)
    scale: Kind = "binary"
    cases: int = 0
    judged: int = 0
    """The cases that the judge was asked about."""
    partial: bool = False
    """The run stopped before every case had every trial."""
    confusion: Confusion | None = None
    breakdown: Breakdown = Field(default_factory=Breakdown)
    causes: dict[str, int] = Field(default_factory=dict)
    """Why answers hold no verdict, over all trials."""
    rubric_version: str | None = None
    fingerprint: str | None = None
    family: str | None = None
    models: list[str] = Field(default_factory=list)
    """The models that really answered."""
    grading: Grading | None = None
    labellers: Labellers | None = None
    rank: int | None = None
    notes: list[str] = Field(default_factory=list)


class CalibrationReport(Report):
    kind: str = "calibration"
    corpus: str | None = None
    unmatched_verdicts: int = 0
    results: list[Result] = Field(default_factory=list)
    cheapest: list[Cheapest] = Field(default_factory=list)
    """For each stage that has several judges with a price."""

    @property
    def about(self) -> str:
        return listed((" · ".join(filter(None, (r.rubric, r.judge))) for r in self.results), 2)

    def run_of(self, result: Result) -> str | None:
        """Returns the id of the run that holds a result's judgments."""
        return self.run
