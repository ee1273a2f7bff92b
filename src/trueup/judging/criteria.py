"""From the answers to a rubric's criteria to one verdict."""

from collections.abc import Mapping

from trueup.domain.exchange import Reply
from trueup.domain.judgment import Judgment, no_verdict
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.judging.parsing import judgment_of, read_reply, reason_in, unfinished
from trueup.judging.reply_json import BROKEN, Object, documents, without_thinking


def read_criteria(reply: Reply, rubric: Rubric) -> Judgment:
    """Reads one reply that answers every criterion."""
    if lack := unfinished(reply):
        return lack
    found = documents(without_thinking(reply.text))
    objects = [] if BROKEN in found else [item for item in found if isinstance(item, Object)]
    given = {c.name: [value for item in objects for value in item.every(c.name)] for c in rubric.criteria}
    if not any(given.values()):
        return read_reply(reply, Scale())  # A program may apply the criteria itself.
    answers = {}
    for name, values in given.items():
        verdicts = [v for value in values for v in (value.every("verdict") if isinstance(value, Object) else [value])]
        answers[name] = judgment_of(verdicts, reason_in(values), Scale())
    return all_criteria(answers)


def all_criteria(answers: Mapping[str, Judgment]) -> Judgment:
    """One failed criterion fails the work. One without an answer keeps it from passing."""
    detail = {"criteria": {name: {"verdict": a.verdict, "score": a.score} for name, a in answers.items()}}
    failed = {name: answer for name, answer in answers.items() if answer.verdict == FAIL}
    for name, answer in answers.items():
        if answer.cause and not failed:
            return no_verdict(answer.cause, f"{name}: {answer.reason or 'not answered'}")
    scores = [answer.score for answer in answers.values() if answer.score is not None]
    reason = " ".join(f"{name}: {answer.reason or answer.verdict}" for name, answer in (failed or answers).items())
    return Judgment(FAIL if failed else PASS, reason=reason, score=min(scores, default=None), detail=detail)
