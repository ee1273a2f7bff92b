"""A labelling: cases in the order in which they are to be labelled, and what people said of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from trueup.domain.known_issue import KnownIssue
from trueup.domain.model import Model
from trueup.domain.scale import Scale


class Labelling(Model):
    name: str
    """What the labels are about. Labellings of one name share them."""
    scale: Scale
    judge: str
    fingerprint: str | None
    variant: str | None
    rubric_version: str | None
    corpus: str
    """The cases in the order of drawing. Their weights do not yet allow for the draw."""
    judgments: str
    """The first trial of the judge that is measured."""
    draws: str
    """A table of each case's `stratum`, and of the `key` that its labels are kept under."""
    sizes: tuple[int, ...]
    """Of the strata."""
    out: str = ""
    options: str | None = None
    """Where the labels are exported, and the options with which `calibrate` measures the same judge on them."""


@dataclass(frozen=True)
class GivenLabel:
    member: str
    label: str | None
    """None when they could not decide."""
    number: int = 0
    """Later answers have higher ones."""
    note: str | None = None
    issues: tuple[KnownIssue, ...] = ()
    final: bool = False
    """They have since seen the judge's verdict."""


def leading(answers: Sequence[GivenLabel]) -> list[str]:
    """The labels with the most votes, earliest first."""
    votes = Counter(answer.label for answer in answers if answer.label is not None)
    return [label for label, count in votes.items() if count == max(votes.values())]


def prevailing(answers: Sequence[GivenLabel]) -> str | None:
    """In a tie the earliest label stands: to drop the case would flatter the judge with the easy ones."""
    return next(iter(leading(answers)), None)
