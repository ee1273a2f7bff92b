"""What is known to be wrong with a case, and what a rubric must do about it."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from trueup.domain.case import structured
from trueup.domain.criterion import Points, is_remark, one_or_many, require_pattern
from trueup.domain.errors import InputError, suggestion
from trueup.domain.model import Model
from trueup.domain.names import slug
from trueup.domain.scale import BLANKS, folded

OVERALL = "overall"
_OTHER_NAMES = {"text": "quote", "span": "quote", "dimension": "criterion", "issue": "description", "entry": "entries"}


class KnownIssue(Model):
    model_config = ConfigDict(extra="ignore")  # Annotation tools keep fields of their own.

    description: str | None = None
    criterion: str | None = None
    deduction: Points | None = None
    per_occurrence: bool = False
    occurrences: int | None = Field(default=None, ge=1)
    entries: Annotated[tuple[int, ...], BeforeValidator(one_or_many)] = ()
    cap: Points | None = None
    other_caps: dict[str, Points] = Field(default_factory=dict)
    severity: str | None = None
    quote: str | None = None
    start: int | None = None
    end: int | None = None
    pattern: str | None = None

    @field_validator("severity")
    @classmethod
    def _plain(cls, severity: str) -> str:
        return slug(severity)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_pattern(self.pattern)
        if (self.start is None) != (self.end is None):
            raise ValueError("give both start and end")
        if not (self.description or self.criterion or self.located):
            raise ValueError("needs a description, a criterion, a quote or a pattern")
        return self

    @property
    def located(self) -> bool:
        return bool(self.quote or self.pattern or self.end is not None)

    @property
    def is_flaw(self) -> bool:
        """An issue that asks only for a remark is no reason to score low."""
        return not is_remark(self.severity) or self.most_score is not None

    @property
    def title(self) -> str:
        return self.description or self.quote or self.pattern or self.criterion or f"{self.start} to {self.end}"

    @property
    def most_score(self) -> float | None:
        """The highest score that meets the deduction and the cap that it asks for."""
        times = (self.occurrences or len(self.entries) or 1) if self.per_occurrence else 1
        points = 1 if self.deduction is None and self.cap is None and self.severity is None else self.deduction
        points = 1 if points is None and self.per_occurrence else points
        limits = [self.cap, None if points is None else max(0, 10 - points * times)]
        return min((limit for limit in limits if limit is not None), default=None)


class Bound(Model):
    """The scores between which a control's criterion must lie."""

    min: Points = 0
    max: Points = 10


def known_issues(cell: str | None, source: str) -> list[KnownIssue]:
    """A cell holds a list, one issue, or prose with one issue a line."""
    given = structured(cell)
    if isinstance(given, str) and given.lstrip().startswith(("[{", '{"')):
        raise InputError(f"{source}: not valid JSON")
    items = given.splitlines() if isinstance(given, str) else [given] if isinstance(given, dict) else given or []
    return [
        KnownIssue.checked(_settings(item, source), source)
        for item in items
        if item is not None and not (isinstance(item, str) and folded(item) in BLANKS)
    ]


def bounds(cell: str | None, source: str) -> dict[str, Bound]:
    """A bare number is the most that the criterion may score."""
    given = structured(cell) if cell and cell.strip() else {}
    if not isinstance(given, dict):
        raise InputError(f'{source}: expected the like of {{"accuracy": {{"max": 3}}}}')
    return {name: Bound.checked(its if isinstance(its, dict) else {"max": its}, source) for name, its in given.items()}


def _settings(item: Any, source: str) -> dict[str, Any]:
    if not isinstance(item, dict):
        return {"description": str(item).strip()}
    given = {_OTHER_NAMES.get(slug(key), slug(key)): value for key, value in item.items() if value not in (None, "")}
    for key in given.keys() - KnownIssue.model_fields.keys():
        if hint := suggestion(key, KnownIssue.model_fields, cutoff=0.85):
            raise InputError(f"{source}: there is no setting {key!r}.{hint}")
    return given
