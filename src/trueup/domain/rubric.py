"""What the judge is told, and how its answers become a verdict."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from trueup.domain.case import HIDDEN, SHOWN, WORK
from trueup.domain.criterion import DEFAULT_TIERS, Chance, Criterion, Example, Guard, Texts, Tiers, require_pattern
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.model import Model
from trueup.domain.names import column_name, slug
from trueup.domain.scale import FAIL, PASS, Scale, folded, number_text
from trueup.domain.template.markers import find_markers
from trueup.domain.template.messages import Message, split_messages
from trueup.domain.template.slots import Slot, Template, parse_prompt, parse_question
from trueup.domain.template.stated_scale import stated_scale

NOT_SETTINGS = ("origin", "fit")
"""These fields are found on reading. They are no part of a rubric's file, or of its version."""

# A scale with more whole steps than this is asked for as a number, not as a choice.
_MOST_STEPS = 11
_SHORTEST_QUOTATION, _TELLING_LENGTH = 60, 200


def ordinal(bounds: tuple[float, float], pass_at: float | None = None) -> Scale:
    low, high = bounds
    whole = low.is_integer() and high.is_integer() and 1 < high - low < _MOST_STEPS
    steps = range(int(low), int(high) + 1) if whole else ()
    return Scale("ordinal", tuple(map(number_text, steps)), bounds, pass_at=pass_at)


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
        require_pattern(self.pattern)
        return self


Place = tuple[str, ...]
"""One of our columns, and then the steps of a path into its cells."""


class Origin(Model):
    """What a rubric's file held besides its content."""

    margins: tuple[str, str] = ("", "")
    """The white space around the text, which a template is sent with."""
    unused: tuple[str, ...] = ()
    """The settings that are another tool's."""


class Fit(Model):
    """How a rubric meets one table of cases."""

    places: dict[str, Place] = Field(default_factory=dict)
    """Where each name that the rubric uses stands in a case."""
    template: bool | None = None
    """Whether it is sent as it stands, where that is known otherwise than from its slots."""
    scale: Scale | None = None
    """Told from the labels or the prompt, for a template that declares no answers."""


class Rubric(Model):
    name: str = "rubric"
    text: str = ""
    system: str = ""
    messages: tuple[Message, ...] = ()
    """Those between `system` and `text`. A whole prompt may be given here, and is divided among the three."""
    constants: dict[str, str] = Field(default_factory=dict)
    """The text of slots that are the same for every case."""
    classes: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None
    pass_at: float | None = None
    pairwise: bool = False
    ties: bool = False
    criteria: tuple[Criterion, ...] = ()
    guards: tuple[Guard, ...] = ()
    tiers: Tiers | None = None
    axes: Texts = ()
    """What makes this kind of work fit for use. Each needs a criterion."""
    by_entry: bool = False
    """The work is a list of entries, and each is judged on its own."""
    examples: tuple[Example, ...] = ()
    threshold: Chance = 0.5
    """As a criterion's, for a rubric that is one question."""
    columns: Texts = ()
    """Further columns of a case that the judge may see."""
    conversation: Literal["last", "whole"] = "last"
    raw: bool | None = None
    """True for a template, and False where the braces in the text are no slots. Left out, the slots tell."""
    parse: Parse | None = None
    origin: Origin = Field(default_factory=Origin)
    fit: Fit | None = None

    @model_validator(mode="before")
    @classmethod
    def _divide_messages(cls, settings: Any) -> Any:
        return split_messages(settings) if isinstance(settings, dict) else settings

    @field_validator("constants")
    @classmethod
    def _name_as_slots(cls, constants: dict[str, str]) -> dict[str, str]:
        return {column_name(name): text for name, text in constants.items()}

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
        names = [slug(criterion.name) for criterion in self.criteria]
        weighed = [criterion.weight is not None for criterion in self.asked if not criterion.required]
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
            "criteria that ask a question cannot be combined with raw or parse": bool(
                self.asked and (self.raw or self.parse)
            ),
            "a prompt of several turns is sent as it stands, so it has no questions, examples or raw: false": bool(
                self.messages and (self.asked or self.examples or self.raw is False)
            ),
            "guards, tiers and by_entry need criteria": bool(self.guards or self.tiers or self.by_entry)
            and not self.criteria,
            "a guard names a criterion that the rubric does not have": any(
                guard.criterion and slug(guard.criterion) not in names for guard in self.guards
            ),
            "give every question a weight, or none": any(c.weight is not None for c in self.criteria)
            and not all(weighed),
            "no criterion has a weight above 0": self.scored and not self.weights,
            "a raw prompt is sent with nothing added, so it has no examples": self.raw and bool(self.examples),
            "a raw prompt needs a {{column}} to show the work": self.raw
            and not any("{{" in text or find_markers(text) for text in self._prompt_texts),
        }
        if hidden := sorted(HIDDEN.intersection(self.listed_columns)):
            raise ValueError(f"a judge may not see the column {hidden[0]!r}: it gives the answer away")
        for cause, present in faults.items():
            if present:
                raise ValueError(cause)
        for answer in self.parse.map.values() if self.parse else ():
            if self.answers.read(answer) is None:
                raise ValueError(f"parse.map gives {answer!r}, which is not {self.answers.describe()}")
        for example in self.examples:
            if self.answers.read(example.verdict) is None:
                raise ValueError(f"an example's verdict is {example.verdict!r}, not {self.answers.describe()}")
        return self

    def changed(self, **settings: object) -> Self:
        return self.checked({name: getattr(self, name) for name in self.model_fields_set} | settings, self.name)

    @cached_property
    def version(self) -> str:
        """A hash of the content. Defaults are left out, so that new settings keep old versions."""
        local: dict[str, Any] = {"name": True, "criteria": {"__all__": {"code_file"}}, "raw": not self.raw}
        local = {name: left_out for name, left_out in local.items() if left_out} | dict.fromkeys(NOT_SETTINGS, True)
        return digest(self.model_dump(mode="json", exclude_defaults=True, exclude=local))[:12]

    @cached_property
    def asked(self) -> tuple[Criterion, ...]:
        """The criteria that a judge answers."""
        return tuple(criterion for criterion in self.criteria if not criterion.deterministic)

    @cached_property
    def needs_judge(self) -> bool:
        """Where no criterion asks a question, the text is the question."""
        return bool(self.asked or self.text.strip() or self.parse or not self.criteria)

    @cached_property
    def scored(self) -> bool:
        """Whether the verdict comes from an overall score. Otherwise every criterion must be met."""
        graded = any(
            c.weight is not None or c.scale or c.deductions or c.soft or c.fail_at is not None for c in self.criteria
        )
        return graded or bool(self.guards or self.tiers)

    @cached_property
    def weights(self) -> dict[str, float]:
        """Each criterion's share of the overall. Where none is given, the shares are equal."""
        given = {c.name: c.weight for c in self.criteria if c.weight is not None}
        plain_tests = [c for c in self.criteria if c.deterministic and not c.deductions]
        given = (
            given or {c.name: 1.0 for c in self.criteria if c not in plain_tests} or {c.name: 1.0 for c in plain_tests}
        )
        return {name: weight / sum(given.values()) for name, weight in given.items() if weight}

    def requires(self, criterion: Criterion) -> bool:
        """Whether missing this criterion fails the work on its own."""
        unweighed = criterion.weight is None and criterion.name not in self.weights
        return criterion.required or not self.scored or unweighed

    @cached_property
    def counting(self) -> tuple[Criterion, ...]:
        """The criteria that can move a verdict."""
        return tuple(c for c in self.criteria if c.name in self.weights or self.requires(c) or c.fail_at is not None)

    @property
    def lines(self) -> Tiers:
        return self.tiers or DEFAULT_TIERS

    @cached_property
    def wording(self) -> str:
        """The rubric as one text, with its slots as they were written."""
        criteria = [f"{criterion.name}: {criterion.question.strip()}" for criterion in self.asked]
        return "\n".join([*(text.strip() for text in self._prompt_texts), *criteria]).strip()

    def quotes(self, work: str) -> bool:
        """Whether the work, or the start of it, stands in the rubric's own words, as an example's would."""
        opening = " ".join(work[: 2 * _TELLING_LENGTH].split())[:_TELLING_LENGTH]
        return len(opening) >= _SHORTEST_QUOTATION and opening in self._words

    @cached_property
    def _words(self) -> str:
        return " ".join(" ".join((self.wording, *self.constants.values())).split())

    def templates(self, fillable: Callable[[str], bool]) -> tuple[list[Template], dict[str, Template]]:
        """Parses the prompt and each question, given the names that something can fill."""
        literal = self.raw is False
        texts = self._prompt_texts
        prompt = [Template((text,)) for text in texts] if literal else parse_prompt(texts, fillable, bool(self.raw))
        return prompt, {c.name: parse_question(c.question, fillable, literal) for c in self.asked}

    @property
    def prompt(self) -> list[Template]:
        """The system message, the `messages` and the text."""
        return self._parsed[0]

    @property
    def questions(self) -> dict[str, Template]:
        return self._parsed[1]

    @cached_property
    def slots(self) -> list[Slot]:
        return [slot for template in (*self.prompt, *self.questions.values()) for slot in template.slots]

    @cached_property
    def places(self) -> dict[str, Place]:
        """Where each column or slot that the rubric names stands in a case. None of them is the truth."""
        names = [*self.listed_columns, *(slot.name for slot in self.slots if slot.name not in self.constants)]
        fitted = self.fit.places if self.fit else {}
        places = {name: fitted.get(name, (name,)) for name in names}
        for name in (name for name, (column, *_) in places.items() if column in HIDDEN):
            raise InputError(f"{self.name}: a judge may not see the column {name!r}: it gives the answer away")
        return places

    @cached_property
    def is_template(self) -> bool:
        """Whether it is a team's own prompt, which is sent with its slots filled and nothing added."""
        if self.raw or self.messages:
            return True
        if self.asked or self.examples:
            return False
        if self.fit and self.fit.template is not None:
            return self.fit.template
        if self.prompt[-1].jinja is not None:
            return True
        names = [slot.name for template in self.prompt for slot in template.slots if slot.name in self.places]
        return any(self.places[name][0] in WORK for name in names)

    @property
    def left_as_written(self) -> list[str]:
        """The names in braces that are sent as they stand."""
        texts = [piece for template in self.prompt for piece in template.pieces if isinstance(piece, str)]
        markers = (marker for text in texts for marker in find_markers(text) if len(marker.name) > 1)
        return list(dict.fromkeys(marker.written for marker in markers if "{" in marker.written))

    @cached_property
    def stated_scale(self) -> tuple[float, float] | None:
        """The range of scores that a template asks for in words."""
        return stated_scale(self.wording) if self.is_template else None

    @cached_property
    def named_columns(self) -> tuple[str, ...]:
        """The columns that this rubric asks to see, whole or in part."""
        return tuple(dict.fromkeys(column for column, *_ in self.places.values()))

    @cached_property
    def required_columns(self) -> tuple[str, ...]:
        """The columns that the cases must have. Entries may bring their own."""
        return () if self.by_entry else self.named_columns

    @property
    def _prompt_texts(self) -> list[str]:
        return [self.system, *(message.content for message in self.messages), self.text]

    @property
    def listed_columns(self) -> list[str]:
        tested = [criterion.column for criterion in self.criteria if criterion.column != "output"]
        return [name.strip().casefold() for name in (*self.columns, *tested)]

    @cached_property
    def _parsed(self) -> tuple[list[Template], dict[str, Template]]:
        names = {*(self.fit.places if self.fit else SHOWN), *self.constants}
        return self.templates(names.__contains__)

    @cached_property
    def answers(self) -> Scale:
        if self.fit and self.fit.scale:
            return self.fit.scale
        if self.pairwise:
            return Scale("pairwise", ("a", "b", "tie") if self.ties else ("a", "b"))
        if self.classes:
            tiers = {folded(name): name for name in self.classes}
            implied = (tiers[PASS], tiers["warn"]) if tiers.keys() == {PASS, "warn", FAIL} else ()
            return Scale("classes", self.classes, passing=frozenset(self.passing or implied))
        if self.scale and not (self.parse and self.parse.threshold is not None):
            return ordinal(self.scale, self.pass_at)
        return Scale(bounds=self.scale)
