"""A checklist, its snapshot and the responses to it, and how their files are read."""

import unicodedata
from pathlib import Path
from typing import Any, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from trueup.domain.errors import InputError
from trueup.domain.model import Model
from trueup.domain.names import slug
from trueup.domain.scale import number
from trueup.read.documents import load_document
from trueup.read.text import read_text

SAMPLED = "model_judgment"
CONFIDENCES = ("verified", "strong_signal")
_EVALUATIONS = (SAMPLED, "deterministic", "owner_data")


class Foreign(Model):
    """Part of another tool's file, which holds more than is read here."""

    model_config = ConfigDict(extra="ignore", str_strip_whitespace=True)


def _word(text: str) -> str:
    return slug(unicodedata.normalize("NFKC", text))


class Named(Foreign):
    id: str = Field(min_length=1)


class ChecklistItem(Named):
    evaluation: str
    title: str = ""
    max: float | None = None
    allowed: tuple[float, ...] = ()
    anchors: dict[str, str] = Field(default_factory=dict)
    """What each score stands for."""
    principle: Any = None
    evidence: Any = None

    @field_validator("evaluation")
    @classmethod
    def _known(cls, evaluation: str) -> str:
        if _word(evaluation) not in _EVALUATIONS:
            raise ValueError(f"{evaluation!r} is not one of {', '.join(_EVALUATIONS)}")
        return _word(evaluation)

    def allows(self, score: float) -> bool:
        return score in self.allowed if self.allowed else self.max is None or 0 <= score <= self.max


class Checklist(Foreign):
    version: str | None = None
    items: tuple[ChecklistItem, ...]
    owner_data: tuple[Named, ...] = Field(default=(), alias="ownerData")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ids = [item.id for item in self.items]
        if repeated := next((name for name in ids if ids.count(name) > 1), None):
            raise ValueError(f"the item {repeated!r} is given twice")
        if not self.sampled:
            raise ValueError(f"no item has `evaluation: {SAMPLED}`, so there is nothing to compare")
        return self

    @property
    def sampled(self) -> dict[str, ChecklistItem]:
        return {item.id: item for item in self.items if item.evaluation == SAMPLED}

    @property
    def ids(self) -> set[str]:
        return {item.id for item in (*self.items, *self.owner_data)}


class CheckResponse(Foreign):
    score: float | None = None
    confidence: str | None = None
    evidence_refs: tuple[str, ...] = ()

    @field_validator("score", mode="before")
    @classmethod
    def _a_number(cls, score: Any) -> Any:
        if isinstance(score, bool):
            raise ValueError("must be a number")
        return number(score) if isinstance(score, str) and number(score) is not None else score

    @field_validator("confidence")
    @classmethod
    def _one_spelling(cls, confidence: str | None) -> str | None:
        return _word(confidence or "") or None

    @field_validator("evidence_refs", mode="before")
    @classmethod
    def _a_list(cls, refs: Any) -> Any:
        given = [] if refs is None else [refs] if isinstance(refs, str) else refs
        return [ref for ref in given if str(ref or "").strip()] if isinstance(given, list | tuple) else given


class BaselineAnswer(CheckResponse):
    applicable: bool = True


class Baseline(Foreign):
    sources: tuple[Named, ...] = ()
    checks: dict[str, BaselineAnswer]


class ModelAnswers(Foreign):
    name: str = "anonymous"
    checks: dict[str, CheckResponse]


class Responses(Foreign):
    models: tuple[ModelAnswers, ...]

    @model_validator(mode="before")
    @classmethod
    def _one_model_alone(cls, given: Any) -> Any:
        if isinstance(given, dict) and "models" not in given and "checks" in given:
            model = given.get("model")
            name = model.get("name") if isinstance(model, dict) else model or given.get("name")
            return {"models": [{"checks": given["checks"]} | ({"name": name} if name else {})]}
        return given

    @field_validator("models")
    @classmethod
    def _some(cls, models: tuple[ModelAnswers, ...]) -> tuple[ModelAnswers, ...]:
        if not models:
            raise ValueError("the list is empty")
        return models


BASELINE = "audit.filled.json"

# Whatever in a baseline gives its scores away, or its way to them.
_ANSWER_KEYS = frozenset(
    {"checks", "score", "scores", "total", "band", "categories", "caps", "findings", "fixes", "opportunities", "review"}
)


def read_document(path: Path) -> dict[str, Any]:
    document = load_document(read_text(path), path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected an object with named parts")
    return document


def read_checklist(path: Path) -> Checklist:
    return Checklist.checked(read_document(path), str(path))


def read_responses(path: Path) -> Responses:
    """The result of a live run holds its responses, and serves too."""
    document = read_document(path)
    if document.get("kind") == "score":
        if not document.get("responses"):
            raise InputError(f"{path}: this is a result, and holds no responses")
        document = document["responses"]
    return Responses.checked(document, str(path))


class Snapshot:
    def __init__(self, given: Path) -> None:
        self.path = given / BASELINE if given.is_dir() else given
        self._document = read_document(self.path)
        self.baseline = Baseline.checked(self._document, str(self.path))

    @property
    def rubric_version(self) -> str | None:
        run = self._document.get("run")
        return str(run["rubric_version"]) if isinstance(run, dict) and run.get("rubric_version") else None

    @property
    def evidence(self) -> dict[str, Any]:
        """What a judge may see: the sources and observations, without the baseline's answers."""
        return {key: part for key, part in self._document.items() if key.casefold() not in _ANSWER_KEYS}
