"""A judge: a plan, without I/O, from a case to the calls that it needs and then to a judgment."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from trueup.domain.case import Case
from trueup.domain.errors import InputError
from trueup.domain.exchange import FIRST_DRAW, RECORDED, Call, Draw, Plan, Reply, Request, Style, total_usd
from trueup.domain.judgment import Judgment, no_verdict
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.judging.criteria import read_criteria
from trueup.judging.parsing import judgment_of, read_reply, unfinished
from trueup.judging.prompts import chat_request
from trueup.judging.questions import questions, read_answers, require_askable
from trueup.judging.view import visible

_OTHER_SIDE = {"a": "b", "b": "a"}


@dataclass(frozen=True, slots=True)
class Task:
    """One judgment to be made."""

    case: Case
    rubric: Rubric | None
    scale: Scale
    draw: Draw = FIRST_DRAW
    order: str | None = None
    """`ab` or `ba` for a pair."""


@dataclass(frozen=True, kw_only=True)
class Judge(ABC):
    name: str
    family: str
    fingerprint: str
    deterministic: bool = False
    most_trials: int | None = None
    case_ids: frozenset[str] | None = None

    @abstractmethod
    def require(self, rubric: Rubric | None) -> None:
        """Raise `InputError` if this judge cannot work with the rubric."""

    @abstractmethod
    def plan(self, task: Task) -> Plan[Judgment]: ...


@dataclass(frozen=True, kw_only=True)
class SingleJudge(Judge):
    """One backend, whose fingerprint is the judge's."""

    style: Style

    def require(self, rubric: Rubric | None) -> None:
        if self.style not in ("chat", "question"):
            return
        if rubric is None or not (rubric.text.strip() or rubric.criteria):
            raise InputError(f"the judge {self.name!r} needs a rubric that says what to look for: --rubric FILE")
        if self.style == "question":
            require_askable(rubric)

    def plan(self, task: Task) -> Plan[Judgment]:
        draw = Draw(1, task.draw.series) if self.deterministic else task.draw
        stage = task.case.text("stage")
        replies = yield [Call(self.fingerprint, task.case.id, request, draw, stage) for request in self.requests(task)]
        usd = total_usd([reply.usd for reply in replies])
        return replace(self._judgment(replies, task), model=replies[0].model, usd=usd)

    def requests(self, task: Task) -> list[Request]:
        rubric = task.rubric
        if self.style == "replay":
            raw = bool(rubric and rubric.parse)
            return [Request(json.dumps([task.case.id, task.draw.trial, task.order, raw]))]
        view = visible(task.case, rubric, task.order)
        if self.style == "case" or rubric is None:
            told = {"rubric": rubric.wording} if rubric and rubric.wording else {}
            return [Request(json.dumps(view | told, ensure_ascii=False))]
        return questions(rubric, view) if self.style == "question" else [chat_request(rubric, view)]

    def _judgment(self, replies: Sequence[Reply], task: Task) -> Judgment:
        if self.style == "replay" and replies[0].text.startswith(RECORDED):
            # It names the case's own side already, whereas a reply names the side as it was shown.
            answer, reason = json.loads(replies[0].text.removeprefix(RECORDED))
            parse = task.rubric.parse if task.rubric and task.scale.read(answer) is None else None
            return unfinished(replies[0]) or judgment_of([answer], reason, task.scale, parse)
        judgment = self._read(replies, task)
        swapped = task.order == "ba" and judgment.verdict in _OTHER_SIDE
        return replace(judgment, verdict=_OTHER_SIDE[str(judgment.verdict)]) if swapped else judgment

    def _read(self, replies: Sequence[Reply], task: Task) -> Judgment:
        rubric, reply = task.rubric, replies[0]
        if self.style == "replay" and not reply.text and reply.finish == "stop":
            return no_verdict("not_recorded")
        if rubric and self.style == "question":
            return read_answers(replies, rubric)
        if rubric and rubric.criteria:
            return read_criteria(reply, rubric)
        return read_reply(reply, task.scale, rubric.parse if rubric else None)
