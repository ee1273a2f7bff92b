"""A replayed row of a verdict table, as the judgment that it was."""

import json
from dataclasses import replace

from trueup.domain.criterion import TOP
from trueup.domain.detail import Detail
from trueup.domain.exchange import RECORDED
from trueup.domain.judgment import WARN, Judgment
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS, Scale, folded, number
from trueup.judging.parsing import judgment_of


def recorded_judgment(text: str, rubric: Rubric | None, scale: Scale) -> Judgment:
    answer, reason, score, held = json.loads(text.removeprefix(RECORDED))
    detail = Detail.read(held).model_dump(exclude_defaults=True) if held else {}
    scored = rubric is not None and rubric.scored and score is not None and 0 <= score <= TOP
    if rubric and scored and number(answer) == score:
        answer = rubric.lines.of(score)
    warned = scale.kind == "binary" and folded(answer) == WARN
    answer = PASS if warned else answer
    parse = rubric.parse if rubric and scale.read(answer) is None else None
    judgment = judgment_of([answer], reason, scale, parse)
    if scored and judgment.verdict:
        stated = {"tier": WARN if warned else judgment.verdict, "before_caps": score}
        return replace(judgment, score=score, detail=stated | detail)
    return replace(judgment, detail=detail or None)
