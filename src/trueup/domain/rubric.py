"""What the judge is told, and how its answers become a verdict."""

import re
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from trueup.domain.case import HIDDEN
from trueup.domain.digest import digest
from trueup.domain.model import Model
from trueup.domain.scale import Scale, folded, number_text

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\n]+?)\s*\}\}")

# A scale with more whole steps than this is asked for as a number, not as a choice.
_MOST_STEPS = 11


def placeholders(template: str) -> list[str]:
    return [name.casefold() for name in PLACEHOLDER.findall(template)]


class Criterion(Model):
    """One narrow yes/no question. Work passes when every criterion is answered yes."""

    name: str = Field(min_length=1)
    question: str = Field(min_length=1)


class Parse(Model):
    """How to find the answer in a reply to a team's own prompt."""

    path: str | None = None
    pattern: str | None = None
    map: dict[str, str] = Field(default_factory=dict)
    threshold: float | None = None
    """Numbers from this one up pass; lower ones fail."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.path is not None and self.pattern is not None:
            raise ValueError("give a path or a pattern, not both")
        if self.map and self.threshold is not None:
            raise ValueError("give a map or a threshold, not both")
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise ValueError(f"the pattern is not a regular expression: {error}") from None
        return self


class Rubric(Model):
    name: str = "rubric"
    text: str = ""
    classes: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None
    pass_at: float | None = None
    pairwise: bool = False
    ties: bool = False
    criteria: tuple[Criterion, ...] = ()
    columns: tuple[str, ...] = ()
    """Further columns of a case that the judge may see."""
    conversation: Literal["last", "whole"] = "last"
    raw: bool = False
    parse: Parse | None = None

    @field_validator("criteria", mode="before")
    @classmethod
    def _name_bare_questions(cls, criteria: object) -> object:
        if isinstance(criteria, list | tuple):
            return [
                {"name": f"criterion_{place}", "question": item} if isinstance(item, str) else item
                for place, item in enumerate(criteria, 1)
            ]
        return criteria

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        shapes = [name for name in ("classes", "scale", "pairwise", "criteria") if getattr(self, name)]
        names = [folded(criterion.name) for criterion in self.criteria]
        faults = {
            "the rubric is empty": not (self.text.strip() or shapes or self.parse),
            f"{' and '.join(shapes)} cannot be combined": len(shapes) > 1,
            "classes needs two or more different names": bool(self.classes)
            and len({folded(name) for name in self.classes}) < max(2, len(self.classes)),
            "passing must name some of the classes": not set(self.passing) <= set(self.classes),
            "scale is [lowest, highest]": bool(self.scale and self.scale[0] >= self.scale[1]),
            "pass_at needs a scale that holds it": self.pass_at is not None
            and not (self.scale and self.scale[0] <= self.pass_at <= self.scale[1]),
            "ties needs pairwise: true": self.ties and not self.pairwise,
            "two criteria have the same name": len(set(names)) < len(names),
            "criteria cannot be combined with raw or parse": bool(self.criteria and (self.raw or self.parse)),
            "a raw prompt needs a {{column}} to show the work": self.raw and not placeholders(self.text),
        }
        if hidden := sorted(HIDDEN.intersection(self.required_columns)):
            raise ValueError(f"a judge may not see the column {hidden[0]!r}: it gives the answer away")
        for cause, present in faults.items():
            if present:
                raise ValueError(cause)
        for answer in self.parse.map.values() if self.parse else ():
            if self.answers.read(answer) is None:
                raise ValueError(f"parse.map gives {answer!r}, which is not {self.answers.describe()}")
        return self

    def changed(self, **settings: object) -> Self:
        return self.checked(self.model_dump(exclude_defaults=True) | settings, self.name)

    @cached_property
    def version(self) -> str:
        """A hash of the content. Defaults are left out, so that new settings keep old versions."""
        return digest(self.model_dump(mode="json", exclude_defaults=True, exclude={"name"}))[:12]

    @cached_property
    def wording(self) -> str:
        """The rubric as one text, for a judge that writes its own prompt."""
        criteria = [f"{criterion.name}: {criterion.question.strip()}" for criterion in self.criteria]
        return "\n".join([self.text.strip(), *criteria]).strip()

    @cached_property
    def required_columns(self) -> tuple[str, ...]:
        """The columns that the cases must have for this rubric to make sense."""
        templates = [self.text] if self.raw else [criterion.question for criterion in self.criteria]
        named = [name for template in templates for name in placeholders(template)]
        return tuple(dict.fromkeys([*(name.strip().casefold() for name in self.columns), *named]))

    @cached_property
    def named_columns(self) -> tuple[str, ...]:
        """The columns that this rubric asks to see. Prose may hold `{{...}}` that names none."""
        named = dict.fromkeys([*self.required_columns, *placeholders(self.text)])
        return tuple(name for name in named if name not in HIDDEN)

    @cached_property
    def answers(self) -> Scale:
        if self.pairwise:
            return Scale("pairwise", ("a", "b", "tie") if self.ties else ("a", "b"))
        if self.classes:
            return Scale("classes", self.classes, passing=frozenset(self.passing))
        if self.scale and not (self.parse and self.parse.threshold is not None):
            low, high = self.scale
            whole = low.is_integer() and high.is_integer() and 1 < high - low < _MOST_STEPS
            steps = range(int(low), int(high) + 1) if whole else ()
            return Scale("ordinal", tuple(map(number_text, steps)), self.scale, pass_at=self.pass_at)
        return Scale(bounds=self.scale)
