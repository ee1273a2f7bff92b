"""A judge's authority over one stage and rubric, and the evidence that it rests on."""

from functools import cached_property
from typing import Literal

from pydantic import Field

from trueup.domain.answering import stranger
from trueup.domain.digest import digest
from trueup.domain.model import Model
from trueup.domain.report import Check, Part
from trueup.domain.settings import AuditRates, Bar, Settings, looser

DEFAULT_STAGE = "default"
NO_RUBRIC = "none"
"""Stands for the rubric's name where a command or function judges without one."""

ENOUGH_TO_ARM = 100
"""Cases of one stage and rubric, on which a good judge usually passes."""
CAPTURE_COMMAND = f"trueup capture --name NAME --per-pair {ENOUGH_TO_ARM}"

Event = Literal["armed", "disarmed", "lapsed", "restored"]
"""A disarming is final. An arming lapses for as long as the project's files differ from it."""

DisarmCause = Literal["manual", "model", "drift", "failed"]


def stage_key(name: str | None) -> str:
    return (name or "").strip().casefold() or DEFAULT_STAGE


class Binding(Model):
    """What was measured, and how to open it again. Paths start at the project's folder."""

    stage: str
    rubric: str
    rubric_file: str | None = None
    rubric_version: str | None = None
    judge: str
    judge_folder: str = "."
    columns: dict[str, str] = Field(default_factory=dict)
    where: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """With `columns`, how a recording that stands for the judge is read."""
    passing: tuple[str, ...] = ()
    """The judge's own words for a pass."""
    template: bool = False
    """The rubric was sent as it stands, and not inside trueup's own prompt."""
    places: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """From each name that the rubric uses, other than our own, to its column and any path into that."""
    constants: dict[str, str] = Field(default_factory=dict)
    constant_files: dict[str, str] = Field(default_factory=dict)
    family: str
    judge_fingerprint: str
    prompt: str
    """A hash of what is sent for a fixed case, which covers trueup's own wording."""

    @property
    def pair(self) -> tuple[str, str]:
        return self.stage, self.rubric

    @property
    def fingerprint(self) -> str:
        return digest(self.stage, self.rubric_version, self.judge_fingerprint, self.prompt)[:16]

    def change_to(self, other: "Binding") -> str | None:
        if other.rubric_version != self.rubric_version:
            return (
                f"the rubric changed (version {self.rubric_version} was measured, and this is {other.rubric_version})"
            )
        if other.judge_fingerprint != self.judge_fingerprint:
            how = "its model, address, parameters or code" if other.judge == self.judge else f"it was {self.judge}"
            return f"the judge changed ({how})"
        return "the prompt changed (trueup words it differently now)" if other.prompt != self.prompt else None


class Arming(Model):
    """It is also the certificate, so it holds no case text."""

    binding: Binding
    time: str
    member: str
    corpus: str
    cases: int
    scoring_run: str
    repeat_run: str
    judgments: str
    """The key of both trials' judgment table in the ledger, with verdicts as pass or fail."""
    models: tuple[str, ...] = ()
    """The model that really answered, where the provider names it."""
    checks: dict[str, Check]
    alpha: float
    bars: dict[str, Bar]
    authors: tuple[str, ...] = ()
    """Under a waiver, the one author that it was given for."""
    strong: bool = False
    audit: AuditRates
    """The least that the gate draws, so that editing the settings cannot starve the audit."""

    @cached_property
    def id(self) -> str:
        return digest(self.model_dump(mode="json", exclude_defaults=True))[:16]

    @property
    def waived(self) -> bool:
        return any(check.state == "waived" for check in self.checks.values())

    def other_model(self, model: str | None) -> str | None:
        """Why an answer by this model ends the arming, if it does."""
        if model is None or not (model := stranger(model, self.models)):
            return None
        return f"the provider answered with the model {model}, and {', '.join(self.models) or 'another'} was measured"

    def outgrown_by(self, settings: Settings) -> str | None:
        """How the settings now ask for more than this arming showed."""
        for name, bar in self.bars.items():
            if name in settings.bars and looser(name, bar, settings.bars[name]):
                return f"the bar for {name} is stricter than the one that it was armed under"
        if self.waived and "self_preference" not in settings.waive:
            return "the waiver of self_preference was withdrawn"
        if settings.stage(self.binding.stage).critical and not self.strong:
            return "the stage is critical, and its rubric is not known to be strong"
        return None


class ArmingEvent(Part):
    """One line of a pair's history."""

    stage: str
    rubric: str
    time: str
    event: Event
    arming: str | None = None
    cause: DisarmCause | None = None
    reason: str | None = None
    member: str | None = None


class ScoringEntry(Model):
    """One judge and rubric of a scoring run."""

    binding: Binding
    series: str = ""
    on_trial: bool = True
    """A stage's further judges are there for comparison, and are not armed."""
