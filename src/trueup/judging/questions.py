"""Judging with a small model that weighs the possible answers to one short question at a time."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.judging.criteria import all_criteria
from trueup.judging.parsing import unfinished
from trueup.judging.prompts import filled, question_request

_YES_NO = ("yes", "no")


def require_askable(rubric: Rubric) -> None:
    if rubric.parse or not rubric.answers.classes:
        raise InputError(
            f"the local judge picks among a few answers and writes no text, so it cannot follow "
            f"{'the parse rule' if rubric.parse else 'the scale'} of {rubric.name!r}. Use a chat model."
        )


def questions(rubric: Rubric, view: Mapping[str, Any]) -> list[Request]:
    choices = _YES_NO if rubric.answers.kind == "binary" else rubric.answers.classes
    if rubric.raw:
        return [Request(filled(rubric.text, view), choices=choices)]
    asked = [criterion.question for criterion in rubric.criteria] or [rubric.text]
    return [question_request(question.strip(), choices, view) for question in asked]


def read_answers(replies: Sequence[Reply], rubric: Rubric) -> Judgment:
    answers = [_likeliest(reply, rubric.answers) for reply in replies]
    if rubric.criteria:
        return all_criteria({c.name: answer for c, answer in zip(rubric.criteria, answers, strict=True)})
    return answers[0]


def _likeliest(reply: Reply, scale: Scale) -> Judgment:
    if lack := unfinished(reply):
        return lack
    chances: dict[str, float] = json.loads(reply.text)
    if scale.kind == "binary":
        yes = chances["yes"]
        return Judgment(PASS if yes >= 0.5 else FAIL, reason=f"P(yes) = {yes:.2f}.", score=yes)
    choice = max(chances, key=chances.__getitem__)
    score = float(choice) if scale.kind == "ordinal" else None
    return Judgment(choice, reason=f"P({choice}) = {chances[choice]:.2f}.", score=score)
