"""How a new version of a rubric differs from the old one on the same fixtures."""

from typing import Annotated, Literal

from pydantic import Field

from trueup.domain.redaction import EMPTIED
from trueup.domain.report import Part, Report
from trueup.features.compare.fixtures import Role

Outcome = Literal[
    "control_moved",
    "variance_reduced",
    "variance_increased",
    "unstable",
    "stable_disagreement",
    "no_verdict",
    "identical",
]
Direction = Literal["better", "worse", "no_detectable_difference"]
Side = Literal["old", "new"]


class Version(Part):
    name: str
    version: str | None = None
    """The rubric's hash, under which the ledger keeps it. Recorded trials have none."""
    causes: dict[str, int] = Field(default_factory=dict)
    """Why answers hold no verdict."""


class Cell(Part):
    """One arm's trials on one fixture."""

    trials: list[str | None]
    """The class of each, in order. None is no verdict."""
    classes: dict[str, int]
    """The commonest first."""
    distinct: int
    stable: bool


class FixtureResult(Part):
    outcome: Outcome
    under_sampled: bool
    old: Cell
    new: Cell
    role: Role | None = None
    expected: list[str] = Field(default_factory=list)
    missed_expected: list[Side] = Field(default_factory=list)
    """The arms in which most trials gave something else."""
    intent: str | None = None
    persona: str | None = None
    metric: str | None = None


class Shift(Part):
    old: float
    new: float


class PairedFigure(Shift):
    change: float
    low: float
    high: float
    n: int


class Labelled(Part):
    """Against the labels, on each arm's first trial."""

    kappa: PairedFigure | None = None
    false_fail: PairedFigure | None = None
    false_pass: PairedFigure | None = None
    fixed: list[str] = Field(default_factory=list)
    broken: list[str] = Field(default_factory=list)


class Decision(Part):
    """The one test that gives the direction."""

    basis: Literal["kappa", "trials"]
    gain: float
    """Above zero favours the new rubric."""
    level: float
    """The most often that it calls two equal rubrics different."""
    n: int
    p: float | None = None
    low: float | None = None
    high: float | None = None


class Iteration(Part):
    run: str
    old: Version
    new: Version
    direction: Direction | None


class ComparisonReport(Report):
    kind: str = "comparison"
    corpus: str | None = None
    judge: str
    old: Version
    new: Version
    direction: Direction | None = None
    """None when the trials allow no conclusion."""
    test: Decision | None = None
    next: str | None = None
    """What would give a direction, where there is none."""
    fixtures: dict[str, FixtureResult] = Field(default_factory=dict)
    rates: dict[str, Shift] = Field(default_factory=dict)
    """Each class's share of the trials, with every fixture counting the same however deep it went."""
    labelled: Labelled | None = None
    diff: Annotated[str | None, EMPTIED] = None  # A rubric's examples are cases.
    """From the old rubric to the new, in unified form."""
    earlier: list[Iteration] = Field(default_factory=list)
    """The comparisons made before on these fixtures, oldest first."""

    @property
    def about(self) -> str:
        return f"{self.old.name} → {self.new.name} · {self.judge}"
