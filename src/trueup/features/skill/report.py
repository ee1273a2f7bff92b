"""What a skill adds to an agent that starts from nothing."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, computed_field

from trueup.domain.redaction import EMPTIED, MASKED
from trueup.domain.report import Part
from trueup.tuning.report import HardeningReport

Arm: TypeAlias = Literal["baseline", "target"]
Status: TypeAlias = Literal["met", "partial", "missed"]

_CREDIT: dict[Status, float] = {"met": 1, "partial": 0.5, "missed": 0}
_POINTS_FOR_A_FALSE_CLAIM = 5


class Mark(Part):
    item: str
    critical: bool
    status: Status
    reason: Annotated[str, EMPTIED] = ""


class Trial(Part):
    """One executor's work on one scenario, as its reviewer marked it."""

    scenario: str
    arm: Arm
    iteration: int = 0
    holdout: bool = False
    marks: list[Mark]
    false_claims: Annotated[list[str], MASKED] = Field(default_factory=list)
    ambiguities: Annotated[list[str], MASKED] = Field(default_factory=list)
    new_ambiguities: Annotated[list[str], MASKED] = Field(default_factory=list)
    fills: Annotated[list[str], MASKED] = Field(default_factory=list)
    deliverable: Annotated[str, MASKED] = ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def accuracy(self) -> float:
        earned = 100 * sum(_CREDIT[mark.status] for mark in self.marks) / len(self.marks)
        return max(0.0, earned - _POINTS_FOR_A_FALSE_CLAIM * len(self.false_claims))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def critical(self) -> bool:
        """Whether every critical item is met in full, and so the scenario is passed."""
        return all(mark.status == "met" for mark in self.marks if mark.critical)


class SkillReport(HardeningReport):
    kind: str = "skill"
    target: str
    stakes: str | None = None
    skipped: str | None = None
    """Why no executor could be had."""
    mismatches: Annotated[list[str], MASKED] = Field(default_factory=list)
    """Where the description and the body differ. Any of them blocks the run."""
    scenarios: list[Trial] = Field(default_factory=list)
    """The baseline, the last version of the skill, and the hold-out."""
    earlier: list[Trial] = Field(default_factory=list)
    adds_nothing: bool | None = None
    accepted_ambiguities: Annotated[list[str], MASKED] = Field(default_factory=list)
    skill: str | None = None
    """The file that holds the version last measured."""

    @property
    def about(self) -> str:
        return self.target
