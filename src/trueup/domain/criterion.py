"""The parts of a rubric: its criteria, what errors cost, and how a score becomes a tier."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from trueup.domain.model import Model
from trueup.domain.names import slug
from trueup.domain.scale import number

TOP = 10.0
"""Whatever scale a criterion is asked on, its score runs from 0 to this."""

SEVERITIES = ("info", "warn", "blocker")
_TESTS = ("contains", "not_contains", "pattern", "not_pattern", "valid_json", "in_context", "holds_reference", "python")


def is_remark(severity: str | None) -> bool:
    """Whether it finds no fault with the work. Teams have their own words for the graver ones, such as `high`."""
    return slug(severity or "") in ("info", "info_skipped", "platform", "drift", "note", "nit")


def one_or_many(given: object) -> object:
    return [given] if isinstance(given, str | int | float) else given


def _lowered(given: object) -> object:
    return given.strip().casefold() if isinstance(given, str) else given


def require_pattern(pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"the pattern is not a regular expression: {error}") from None


Texts = Annotated[tuple[str, ...], BeforeValidator(one_or_many)]
Points = Annotated[float, Field(ge=0, le=TOP)]
Chance = Annotated[float, Field(ge=0, le=1)]
Severity = Annotated[Literal["info", "warn", "blocker"], BeforeValidator(_lowered)]


class Deduction(Model):
    """What one kind of error costs its criterion."""

    error: str = Field(min_length=1)
    points: Points = 0
    """Taken off for each occurrence."""
    ceiling: Points | None = None
    """The most that the criterion can score once the error occurs."""
    severity: Severity = "warn"


class Criterion(Model):
    """A question for the judge, or a test that runs in code."""

    name: str = Field(min_length=1)
    question: str = ""
    weight: float | None = Field(default=None, ge=0)
    scale: tuple[float, float] | None = None
    """Without one, the question is answered yes or no."""
    levels: dict[str, str] = Field(default_factory=dict)
    """What earns each score of the scale."""
    threshold: Chance = 0.5
    """The probability of yes from which the local judge's answer is yes."""
    soft: bool = False
    """Score the local judge's probability of yes itself, not the answer."""
    deductions: tuple[Deduction, ...] = ()
    required: bool = False
    fail_at: Points | None = None
    """A score this low fails the work, whatever the overall."""
    axes: Texts = ()
    outside_bar: str | None = None
    """The standard, from outside the work's own specification, that this is graded against."""

    contains: Texts = ()
    not_contains: Texts = ()
    pattern: str | None = None
    not_pattern: str | None = None
    valid_json: bool = False
    in_context: Annotated[tuple[Literal["numbers", "addresses"], ...], BeforeValidator(one_or_many)] = ()
    holds_reference: bool = False
    python: str | None = None
    column: str = "output"
    """What the tests read."""
    code_file: str | None = None
    code_hash: str | None = None
    """Where `python` was found when the rubric was read, and what it held: editing it makes a new version."""

    @field_validator("weight", mode="before")
    @classmethod
    def _percent(cls, given: object) -> object:
        value = number(given.strip().removesuffix("%")) if isinstance(given, str) else None
        return given if value is None else value / 100 if str(given).strip().endswith("%") else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        low, high = self.scale or (0, 0)
        errors = [slug(deduction.error) for deduction in self.deductions]
        faults = {
            f"needs a question, or one of {', '.join(_TESTS)}": not (self.question.strip() or self.deterministic),
            "is a question for the judge or a test in code, not both": bool(self.question) and self.deterministic,
            "runs in code, so it has no scale": bool(self.scale) and self.deterministic,
            "has a scale that is not [lowest, highest]": bool(self.scale) and low >= high,
            "has a scale, so it cannot be required: give fail_at": bool(self.scale) and self.required,
            "has levels that are not scores on its scale": any(
                not self.scale or (score := number(level)) is None or not low <= score <= high for level in self.levels
            ),
            "has two deductions for one error": len(set(errors)) < len(errors),
            "looks for empty text": not all((*self.contains, *self.not_contains)),
        }
        for cause, present in faults.items():
            if present:
                raise ValueError(f"{self.name!r} {cause}")
        require_pattern(self.pattern)
        require_pattern(self.not_pattern)
        return self

    @property
    def deterministic(self) -> bool:
        return any(getattr(self, test) for test in _TESTS)

    def deduction_for(self, error: str | None) -> Deduction | None:
        return next((rule for rule in self.deductions if error and slug(rule.error) == slug(error)), None)


class Guard(Model):
    """Caps the overall score, whatever the weighted mean says."""

    cap: Points
    same_error: int | None = Field(default=None, ge=1)
    """It applies when one error occurs this often,"""
    findings: int | None = Field(default=None, ge=1)
    """or when there are this many findings,"""
    below: Points | None = None
    """or when a criterion scores below this."""
    severity: Severity = "warn"
    """Milder findings are not counted."""
    criterion: str | None = None

    @model_validator(mode="after")
    def _one_condition(self) -> Self:
        if sum(value is not None for value in (self.same_error, self.findings, self.below)) != 1:
            raise ValueError("a guard needs one of same_error, findings and below")
        return self

    def describe(self) -> str:
        if self.below is not None:
            return f"{self.criterion or 'a criterion'} below {self.below:g} caps the overall at {self.cap:g}"
        what = f"the same error {self.same_error} times" if self.same_error else f"{self.findings} or more findings"
        return f"{what}{f' in {self.criterion}' if self.criterion else ''} caps the overall at {self.cap:g}"


class Tiers(Model):
    """The lowest overall score of each tier. Work that earns `warn` still goes through."""

    model_config = ConfigDict(serialize_by_alias=True)

    passing: Points = Field(default=7, alias="pass")
    warn: Points | None = None
    """Left out, there is no such tier."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.warn is not None and self.warn > self.passing:
            raise ValueError("warn cannot lie above pass")
        return self

    def of(self, score: float) -> str:
        return "pass" if score >= self.passing else "warn" if self.warn is not None and score >= self.warn else "fail"


DEFAULT_TIERS = Tiers.model_construct(passing=7.0, warn=5.0)


class Example(Model):
    """Graded work that a chat judge is shown before the case."""

    output: str
    verdict: str
    input: str | None = None
    context: str | None = None
    references: Texts = ()
    reason: str | None = None
