"""Judging with a small model that weighs the possible answers to one short question at a time."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.domain.criterion import Criterion
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric, ordinal
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.judging.criteria import Answer, answer_of
from trueup.judging.parsing import unfinished
from trueup.judging.prompts import filled, question_request

_YES_NO = ("yes", "no")


def require_askable(rubric: Rubric) -> None:
    if rubric.parse or not rubric.answers.classes or not all(_scale(c).classes for c in rubric.asked):
        raise InputError(
            f"the local judge picks among a few answers and writes no text, so it cannot follow "
            f"{'the parse rule' if rubric.parse else 'the scale'} of {rubric.name!r}. Use a chat model."
        )


def questions(rubric: Rubric, view: Mapping[str, Any]) -> list[Request]:
    choices = _YES_NO if rubric.answers.kind == "binary" else rubric.answers.classes
    if rubric.raw:
        return [Request(filled(rubric.text, view), choices=choices)]
    asked = [question_request(_wording(c), _scale(c).classes if c.scale else _YES_NO, view) for c in rubric.asked]
    return asked or [question_request(rubric.text.strip(), choices, view)]


def read_answers(replies: Sequence[Reply], rubric: Rubric) -> dict[str, Answer]:
    return {c.name: _answer(reply, c) for c, reply in zip(rubric.asked, replies, strict=True)}


def _answer(reply: Reply, criterion: Criterion) -> Answer:
    said = likeliest(reply, _scale(criterion), criterion.threshold)
    return answer_of(said, criterion, chance=None if criterion.scale else said.score)


def _scale(criterion: Criterion) -> Scale:
    return ordinal(criterion.scale) if criterion.scale else Scale()


def _wording(criterion: Criterion) -> str:
    return "\n".join([criterion.question.strip(), *(f"{score}: {text}" for score, text in criterion.levels.items())])


def likeliest(reply: Reply, scale: Scale, threshold: float) -> Judgment:
    if lack := unfinished(reply):
        return lack
    chances: dict[str, float] = json.loads(reply.text)
    if scale.kind == "binary":
        yes = chances["yes"]
        return Judgment(PASS if yes >= threshold else FAIL, reason=f"P(yes) = {yes:.2f}.", score=yes)
    choice = max(chances, key=chances.__getitem__)
    score = float(choice) if scale.kind == "ordinal" else None
    return Judgment(choice, reason=f"P({choice}) = {chances[choice]:.2f}.", score=score)
