"""Several judges as one: a panel, or a cascade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median

from trueup.domain import voting
from trueup.domain.answering import seated
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import Call, Plan, Reply, Round, Style, foreseen, total_usd
from trueup.domain.family import joint_family
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric
from trueup.judging.judge import Judge, Task

# A rubric that suits a style also suits those after it.
_NARROWEST_FIRST: tuple[Style, ...] = ("replay", "question", "chat", "case")


@dataclass(frozen=True, kw_only=True)
class Panel(Judge):
    rule: voting.Rule
    members: tuple[Judge, ...]

    @classmethod
    def of(cls, name: str, rule: voting.Rule, members: Sequence[Judge]) -> "Panel":
        first_named: dict[str, Judge] = {}
        for member in members:
            if (twin := first_named.setdefault(member.fingerprint, member)) is not member:
                raise InputError(
                    f"the {rule} {name!r} holds one judge twice ({twin.name!r} and {member.name!r}), "
                    "so one reply would count as two votes"
                )
        recorded = [member.case_ids for member in members if member.case_ids is not None]
        return cls(
            name=name,
            family=joint_family(member.family for member in members),
            fingerprint=digest(rule, list(first_named)),
            style=min((member.style for member in members), key=_NARROWEST_FIRST.index),
            deterministic=all(member.deterministic for member in members),
            most_trials=min((member.most_trials for member in members if member.most_trials), default=None),
            case_ids=frozenset().union(*recorded) if len(recorded) == len(members) else None,
            rule=rule,
            members=tuple(members),
        )

    def require(self, rubric: Rubric | None) -> None:
        for member in self.members:
            member.require(rubric)

    def plan(self, task: Task) -> Plan[Judgment]:
        at_once = voting.asked_at_once(self.rule, len(self.members))
        first, last = self.members[:at_once], self.members[at_once:]
        reserve = [call for member in last for call in foreseen(member.plan(task))]
        answers = yield from _side_by_side([member.plan(task) for member in first], reserve)
        if last and not voting.agree([answer.verdict for answer in answers]):
            answers.append((yield from last[0].plan(task)))
        return self._judgment(answers, ordered=task.scale.kind == "ordinal")

    def _judgment(self, answers: Sequence[Judgment], ordered: bool) -> Judgment:
        votes = [answer.verdict for answer in answers]
        verdict = voting.outcome(self.rule, votes + [None] * (len(self.members) - len(votes)), ordered)
        named = {member.name: vote for member, vote in zip(self.members, votes, strict=False)}
        if self.rule == "cascade" and len(answers) == len(self.members):
            decisive = answers[-1]
        elif verdict is not None:
            decisive = _typical(answers, verdict)
        else:
            tie = Judgment(cause="tie", reason="; ".join(f"{name}: {vote}" for name, vote in named.items()))
            decisive = next((answer for answer in answers if answer.cause), tie)
        return replace(
            decisive,
            detail={**(decisive.detail or {}), "votes": named},
            model=seated([answer.model for answer in answers]),
            usd=total_usd([answer.usd for answer in answers]),
        )


def _typical(answers: Sequence[Judgment], verdict: str) -> Judgment:
    """The winning side's answer nearest the median score. It is taken whole, so its criteria still add up to it."""
    winners = [answer for answer in answers if answer.verdict == verdict]
    if not (scored := [answer for answer in winners if answer.score is not None]):
        return next((answer for answer in winners if answer.reason), winners[0])
    middle = median(answer.score for answer in answers if answer.score is not None)
    return min(scored, key=lambda answer: (round(abs((answer.score or 0) - middle), 6), answer.score))


def _side_by_side(plans: Sequence[Plan[Judgment]], reserve: Sequence[Call]) -> Plan[list[Judgment]]:
    """Runs the plans in step, so that they take as long as the slowest. `reserve` may be asked after them."""
    done: dict[int, Judgment] = {}
    replies: dict[int, list[Reply] | None] = dict.fromkeys(range(len(plans)))
    while True:
        waiting: dict[int, Sequence[Call]] = {}
        for place, its in replies.items():
            try:
                waiting[place] = next(plans[place]) if its is None else plans[place].send(its)
            except StopIteration as end:
                done[place] = end.value
        if not waiting:
            return [done[place] for place in range(len(plans))]
        perhaps = [call for calls in waiting.values() if isinstance(calls, Round) for call in calls.perhaps]
        unread = iter((yield Round([call for calls in waiting.values() for call in calls], [*perhaps, *reserve])))
        replies = {place: list(islice(unread, len(calls))) for place, calls in waiting.items()}
