"""A judge: a plan, without I/O, from a case to the calls that it needs and then to a judgment."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from trueup.domain.case import LACKING, Case
from trueup.domain.criterion import TOP
from trueup.domain.detail import Detail
from trueup.domain.errors import InputError
from trueup.domain.exchange import FIRST_DRAW, RECORDED, Call, Draw, Plan, Reply, Request, Style, total_usd
from trueup.domain.judgment import WARN, Judgment, no_verdict
from trueup.domain.label_words import opposites_in, without_reversals
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS, Scale, folded, number
from trueup.judging.code_criteria import require_runnable, run_tests
from trueup.judging.entries import SHUFFLED, judged_parts, shuffled
from trueup.judging.local_questions import likeliest, questions, read_answers, require_askable
from trueup.judging.prompts import chat_request
from trueup.judging.replies.criteria import WHOLE, Answer, answer_of, read_criteria
from trueup.judging.replies.verdict import judgment_of, read_reply, unfinished
from trueup.judging.rubric_math import conclude
from trueup.judging.templates import UnfilledError, wording_for_code
from trueup.judging.view import View, attachments_in, lacks_reply, visible, with_own_names, without_own_example

_OTHER_SIDE = {"a": "b", "b": "a"}


@dataclass(frozen=True, slots=True)
class Task:
    """One judgment to be made."""

    case: Case
    rubric: Rubric | None
    scale: Scale
    draw: Draw = FIRST_DRAW
    order: str | None = None
    """`ab` or `ba` for a pair; `shuffled` for work whose entries are shown in another order."""


@dataclass(frozen=True, kw_only=True)
class Judge(ABC):
    name: str
    family: str
    fingerprint: str
    style: Style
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

    takes_turns: bool = False
    words: Mapping[str, str] = field(default_factory=dict)
    """The team's own words for pass and fail, as `--pass` gave them."""

    def require(self, rubric: Rubric | None) -> None:
        if rubric:
            require_runnable(rubric)
        if self.style not in ("chat", "question"):
            return
        if rubric is None or not (rubric.text.strip() or rubric.criteria):
            raise InputError(f"the judge {self.name!r} needs a rubric that says what to look for: --rubric FILE")
        if rubric.messages and not self.takes_turns:
            raise InputError(f"the judge {self.name!r} takes one message, and {rubric.name!r} is a prompt of several")
        if self.style == "question":
            require_askable(rubric)

    def plan(self, task: Task) -> Plan[Judgment]:
        draw = Draw(1, task.draw.series) if self.deterministic else task.draw
        stage = task.case.text("stage")
        views = self._views(task)
        if unusable := self._unusable(task, views):
            return unusable
        try:
            asked = [self._requests(task, view) for view in views]
        except UnfilledError as error:
            return replace(no_verdict("unfilled", str(error)), usd=0.0)
        calls = [Call(self.fingerprint, task.case.id, request, draw, stage) for its in asked for request in its]
        replies = (yield calls) if calls else []
        unread = iter(replies)
        judgment = self._judgment(task, views, [list(islice(unread, len(its))) for its in asked])
        usd = total_usd([reply.usd for reply in replies])
        return replace(judgment, model=replies[0].model if replies else None, usd=usd)

    def _views(self, task: Task) -> list[View]:
        """What is judged: the case, or each of its entries."""
        if self.style == "replay" and not (task.rubric and task.rubric.criteria):
            return [{}]
        view: View = visible(task.case, task.rubric, task.order)
        if task.order == SHUFFLED:
            view = shuffled(view, f"{task.case.id} {task.draw.trial}")
        return [view] if self.style == "replay" else judged_parts(view, task.rubric)

    def _unusable(self, task: Task, views: Sequence[View]) -> Judgment | None:
        """Gives no verdict, at no cost, on a case that this judge cannot be shown whole."""
        if self.style == "replay":
            return None
        if lacks_reply(task.case, task.rubric):
            return Judgment(cause="no_reply", usd=0.0)
        if path := task.case.text(LACKING):
            return Judgment(cause="no_work", reason=f"It has nothing at {path}.", usd=0.0)
        # The user's own code gets the attachments themselves, and tests read only text.
        if self.style == "case" or not (task.rubric and task.rubric.needs_judge):
            return None
        kinds = dict.fromkeys(kind for view in views for kind in attachments_in(view, task.case))
        return Judgment(cause="attachment", reason=f"It holds: {', '.join(kinds)}.", usd=0.0) if kinds else None

    def _requests(self, task: Task, view: View) -> list[Request]:
        rubric = task.rubric
        if self.style == "replay":
            raw = bool(rubric and rubric.parse)
            return [Request(json.dumps([task.case.id, task.draw.trial, task.order, raw]))]
        if rubric and not rubric.needs_judge:
            return []
        if self.style == "case" or rubric is None:
            told = {"rubric": wording_for_code(rubric, view)} if rubric and rubric.wording else {}
            return [Request(json.dumps(with_own_names(view, rubric) | told, ensure_ascii=False))]
        if self.style == "question":
            return questions(rubric, view)
        return [chat_request(without_own_example(rubric, task.case, view), view)]

    def _judgment(self, task: Task, views: Sequence[View], replies: Sequence[Sequence[Reply]]) -> Judgment:
        rubric = task.rubric
        if not (rubric and rubric.criteria):
            return self._whole(replies[0], task)
        if self.style == "replay" and rubric.scored and (whole := self._whole(replies[0], task)).score is not None:
            return whole  # Its arithmetic was done when it was recorded.
        parts = [
            self._answers(its, task, rubric, view) | run_tests(rubric, view)
            for view, its in zip(views, replies, strict=True)
        ]
        return conclude(rubric, parts)

    def _answers(self, replies: Sequence[Reply], task: Task, rubric: Rubric, view: View) -> dict[str, Answer]:
        if not replies:
            return {}
        if rubric.asked and self.style == "question":
            return read_answers(replies, rubric)
        if rubric.asked and self.style != "replay":
            # A program may apply the criteria itself, but a model that skips them has not scored the work.
            answers, answered = read_criteria(replies[0], rubric, view)
            if answered or (rubric.scored and self.style == "chat"):
                return answers
        whole = self._whole(replies, task)
        return {WHOLE: answer_of(whole, None, chance=whole.score if self.style == "question" else None)}

    def _whole(self, replies: Sequence[Reply], task: Task) -> Judgment:
        """The one verdict of a reply that is not broken down by criterion."""
        if self.style == "replay" and replies[0].text.startswith(RECORDED):
            # It names the case's own side already, whereas a reply names the side as it was shown.
            return unfinished(replies[0]) or recorded_judgment(replies[0].text, task.rubric, task.scale)
        judgment = self._read(replies[0], task)
        swapped = task.order == "ba" and judgment.verdict in _OTHER_SIDE
        return replace(judgment, verdict=_OTHER_SIDE[str(judgment.verdict)]) if swapped else judgment

    def _read(self, reply: Reply, task: Task) -> Judgment:
        rubric = task.rubric
        if self.style == "replay" and not reply.text and reply.finish == "stop":
            return no_verdict("not_recorded")
        if rubric and self.style == "question":
            return likeliest(reply, rubric.answers, rubric.threshold)
        return read_reply(reply, task.scale, rubric.parse if rubric else None, self._words_under(rubric))

    def _words_under(self, rubric: Rubric | None) -> Mapping[str, str | None]:
        """A team's own prompt answers in the team's own words, and a 1 on its scale of 10 is no pass."""
        if self.style == "case" or not (rubric and rubric.is_template):
            return without_reversals(self.words)
        words: dict[str, str | None] = dict.fromkeys(("0", "1") if rubric.stated_scale else ())
        if self.words and FAIL not in self.words.values():
            words |= dict.fromkeys(opposites_in(rubric.wording, frozenset(self.words)), FAIL)
        return {**words, **self.words}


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
