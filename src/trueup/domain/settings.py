"""What `trueup.toml` can say."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator, model_validator

from trueup.domain.errors import suggestion
from trueup.domain.model import Model


class Price(Model):
    """US dollars a million tokens, and a flat price a call."""

    input: NonNegativeFloat = 0
    cached: NonNegativeFloat | None = None
    output: NonNegativeFloat = 0
    call: NonNegativeFloat = 0


class JudgeSettings(Model):
    spec: str
    """Such as `openai:gpt-4o`."""
    family: str | None = None
    """The model's family, where its name does not tell."""
    temperature: NonNegativeFloat | None = None
    max_tokens: PositiveInt = 4096
    reasoning_effort: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    """The environment variable that holds the key."""
    timeout: PositiveFloat = 300
    concurrency: PositiveInt | None = None
    files: tuple[str, ...] = ()
    """Files that a command or function depends on. Editing one makes it a different judge."""
    price: Price | None = None

    @property
    def provider(self) -> str:
        return self.spec.partition(":")[0].strip().casefold()

    @property
    def target(self) -> str:
        """What follows the provider: a model, a command, a function or a file."""
        return self.spec.partition(":")[2].strip()


class Bar(Model):
    """The estimate must meet the target, and its one-sided bound must clear the floor."""

    target: float
    floor: float | None = None


DEFAULT_BARS: dict[str, dict[str, float]] = {
    "decided_rows": {"target": 30},
    "kappa": {"target": 0.6, "floor": 0.4},
    "false_fail": {"target": 0.10, "floor": 0.20},
    "self_consistency": {"target": 0.90, "floor": 0.80},
    "position_bias": {"target": 0.90, "floor": 0.80},
    "length_bias": {"target": 0.15},
    "self_preference": {"target": 0.15},
    "detection": {"target": 0.80},
    "spread": {"target": 0.5, "floor": 1.0},
}
_LOWER_IS_BETTER = ("false_fail", "spread")
_GAPS = ("length_bias", "self_preference")
_NOT_A_SHARE = ("decided_rows", "spread")


def looser(check: str, bar: Bar, than: Bar) -> bool:
    """Whether some figure clears `bar` and not `than`."""
    sign = -1 if check in (*_LOWER_IS_BETTER, *_GAPS) else 1
    if than.floor is not None and (bar.floor is None or sign * bar.floor < sign * than.floor):
        return True
    return sign * bar.target < sign * than.target


class Stage(Model):
    rubric: str | None = None
    judge: str | None = None
    critical: bool = False
    """Arming also needs the rubric to be strong."""


class AuditRates(Model):
    """The chance that work under an armed gate is drawn for a person to check, by the gate's verdict."""

    passes: float = Field(default=0.05, gt=0, le=1)
    fails: float = Field(default=0.2, gt=0, le=1)


class Settings(Model):
    root: Path = Path()
    """The project folder: the one that holds `trueup.toml`, else the working directory."""
    rubric: str | None = None
    judge: str | None = None
    judges: dict[str, JudgeSettings] = Field(default_factory=dict)
    stages: dict[str, Stage] = Field(default_factory=dict)
    bars: dict[str, Bar] = Field(default_factory=dict, validate_default=True)
    waive: dict[Literal["self_preference"], str] = Field(default_factory=dict)
    audit: AuditRates = Field(default_factory=AuditRates)

    def stage(self, name: str | None) -> Stage:
        wanted = (name or "default").casefold()
        return next((its for spelling, its in self.stages.items() if spelling.casefold() == wanted), Stage())

    @field_validator("bars", mode="before")
    @classmethod
    def _over_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        bars = dict(DEFAULT_BARS)
        for name, bar in given.items():
            if name not in bars:
                raise ValueError(f"there is no check {name!r}.{suggestion(name, bars)}")
            bars[name] = bars[name] | (bar if isinstance(bar, dict) else {"target": bar})
        return bars

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, bar in self.bars.items():
            floor = bar.target if bar.floor is None else bar.floor
            if min(bar.target, floor) < 0 or (name not in _NOT_A_SHARE and max(bar.target, floor) > 1):
                raise ValueError(f"bars.{name}: out of range (write 10% as 0.10)")
            if floor < bar.target if name in _LOWER_IS_BETTER else floor > bar.target:
                raise ValueError(f"bars.{name}: the floor ({floor:g}) is stricter than the target; set both")
        if not all(reason.strip() for reason in self.waive.values()):
            raise ValueError("waive: a waiver needs a reason")
        return self
