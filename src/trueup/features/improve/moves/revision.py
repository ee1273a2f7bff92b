"""One change to a rubric, and the edits that several kinds of change share."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from trueup.domain.criterion import Criterion
from trueup.domain.names import slug
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale

OVERALL = "overall"
"""The name under which a rubric's one question stands among further criteria."""


@dataclass(frozen=True)
class Revision:
    rubric: Rubric
    edit: str

    def then(self, fit: "Revision") -> "Revision":
        return Revision(fit.rubric, ", and ".join(filter(None, (self.edit, fit.edit))))


@dataclass(frozen=True)
class Move:
    """Revisions that rest on the same new replies, and so are tried together."""

    name: str
    revisions: Sequence[Revision]
    free: bool = False


def takes_tests(rubric: Rubric) -> bool:
    return rubric.answers == Scale(bounds=rubric.answers.bounds) and not rubric.scale


def takes_questions(rubric: Rubric) -> bool:
    return takes_tests(rubric) and not (rubric.is_template or rubric.parse)


def as_criteria(rubric: Rubric) -> Rubric:
    """A rubric whose text is its question, with that question as a criterion."""
    if rubric.asked or not rubric.text.strip():
        return rubric
    weight = sum(c.weight or 0 for c in rubric.criteria) or None
    own = Criterion(name=unused_name(rubric, OVERALL), question=rubric.text, threshold=rubric.threshold, weight=weight)
    return rubric.changed(text="", threshold=0.5, criteria=[own, *rubric.criteria])


def with_criterion(rubric: Rubric, criterion: Criterion) -> Rubric:
    """Among weighted criteria, a new question weighs as much as they do on average."""
    rubric = rubric if criterion.deterministic else as_criteria(rubric)
    weights = [c.weight for c in rubric.criteria if c.weight is not None]
    update: dict[str, object] = {"name": unused_name(rubric, criterion.name)}
    if weights and not criterion.deterministic:
        update["weight"] = round(sum(weights) / len(weights), 3)
    return rubric.changed(criteria=[*rubric.criteria, criterion.model_copy(update=update)])


def replaced(rubric: Rubric, name: str, *criteria: Criterion) -> Rubric:
    return rubric.changed(criteria=[new for c in rubric.criteria for new in (criteria if c.name == name else (c,))])


def unused_name(rubric: Rubric, name: str) -> str:
    taken = {slug(criterion.name) for criterion in rubric.criteria}
    return next(its for n in count(1) if slug(its := name if n == 1 else f"{name}_{n}") not in taken)
