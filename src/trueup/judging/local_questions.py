"""Judging with a small model that weighs the possible answers to one short question at a time."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.domain.case import WORK
from trueup.domain.criterion import Criterion
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric, ordinal
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.domain.template.slots import Template
from trueup.judging.prompts import question_request
from trueup.judging.replies.criteria import Answer, answer_of
from trueup.judging.replies.verdict import unfinished
from trueup.judging.templates import filled, template_request

_YES_NO = ("yes", "no")


def require_askable(rubric: Rubric) -> None:
    if rubric.parse or not rubric.answers.classes or not all(_scale(c).classes for c in rubric.asked):
        raise InputError(
            f"the local judge picks among a few answers and writes no text, so it cannot follow "
            f"{'the parse rule' if rubric.parse else 'the scale'} of {rubric.name!r}. Use a chat model."
        )


def questions(rubric: Rubric, view: Mapping[str, Any]) -> list[Request]:
    choices = _YES_NO if rubric.answers.kind == "binary" else rubric.answers.classes
    if rubric.is_template:
        return [Request(template_request(rubric, view, margins=False).as_one_text(), choices=choices)]
    if rubric.asked:
        return [_request(criterion, rubric, view) for criterion in rubric.asked]
    question = "\n\n".join(filter(None, (filled(template, rubric, view).strip() for template in rubric.prompt)))
    return [question_request(question, _places_work(rubric.prompt, rubric), choices, view)]


def read_answers(replies: Sequence[Reply], rubric: Rubric) -> dict[str, Answer]:
    return {c.name: _answer(reply, c) for c, reply in zip(rubric.asked, replies, strict=True)}


def _answer(reply: Reply, criterion: Criterion) -> Answer:
    said = likeliest(reply, _scale(criterion), criterion.threshold)
    return answer_of(said, criterion, chance=None if criterion.scale else said.score)


def _scale(criterion: Criterion) -> Scale:
    return ordinal(criterion.scale) if criterion.scale else Scale()


def _request(criterion: Criterion, rubric: Rubric, view: Mapping[str, Any]) -> Request:
    template = rubric.questions[criterion.name]
    levels = [f"{score}: {text}" for score, text in criterion.levels.items()]
    question = "\n".join([filled(template.stripped(), rubric, view), *levels])
    choices = _scale(criterion).classes if criterion.scale else _YES_NO
    return question_request(question, _places_work([template], rubric), choices, view)


def _places_work(templates: Sequence[Template], rubric: Rubric) -> bool:
    names = [slot.name for template in templates for slot in template.slots if slot.name in rubric.places]
    return any(rubric.places[name][0] in WORK for name in names)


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
