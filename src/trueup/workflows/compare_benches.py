"""Each fixture as it is put to the judge: under both rubrics, with its own persona and field."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from trueup.checks.comparison import SIDES
from trueup.domain.case import Case
from trueup.domain.corpus import Corpus
from trueup.domain.exchange import Draw, Plan, Reply
from trueup.domain.fixture import Fixture
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric
from trueup.judging.judge import Judge, SingleJudge
from trueup.read.fixtures import persona_profile
from trueup.workflows.arms import Arm


class Trial(NamedTuple):
    key: dict[str, Any]
    """Its place in the judgment table."""
    judgment: Judgment
    reply: Reply | None
    """Kept, since the class may be any field of it."""


@dataclass(frozen=True)
class Bench:
    case: Case
    arms: Sequence[Arm]

    def plans(self, trials: range, series: str) -> Iterator[Plan[Trial]]:
        """An arm has its own series, so that equal rubrics still get draws of their own."""
        for trial in trials:
            for side, arm in zip(SIDES, self.arms, strict=True):
                for task in arm.tasks(self.case, Draw(trial, f"{series} {side}")):
                    key = {"id": self.case.id, "judge": arm.judge.name, "variant": side, "trial": trial}
                    yield _as_trial(key | {"order": task.order}, arm.judge.plan(task))


def set_up(
    corpus: Corpus,
    fixtures: Mapping[str, Fixture],
    fields: Mapping[str, str | None],
    rubrics: Sequence[Rubric],
    judge: Judge,
    persona_folders: Sequence[Path],
) -> dict[str, Bench]:
    arms: dict[tuple[str | None, str | None], tuple[str | None, list[Arm]]] = {}
    benches = {}
    for case in corpus.cases():
        persona, field = setting = fixtures[case.id].persona, fields[case.id]
        if setting not in arms:
            profile = persona and persona_profile(persona, persona_folders)
            told = [_as_told(rubric, judge, profile, field) for rubric in rubrics]
            arms[setting] = profile, [Arm(None, corpus, judge, rubric, rubric.answers) for rubric in told]
        profile, its = arms[setting]
        benches[case.id] = Bench(Case(case.id, {**case.fields, "persona": profile}), its)
    return benches


def style_of(judge: Judge) -> str | None:
    return judge.style if isinstance(judge, SingleJudge) else None


def _as_told(rubric: Rubric, judge: Judge, persona: str | None, field: str | None) -> Rubric:
    if persona and rubric.needs_judge and not rubric.is_template and "persona" not in rubric.named_columns:
        if style_of(judge) == "chat":
            # As a constant, so that braces in the persona's own text are no slots.
            lead = persona if rubric.raw is False else "{{persona}}"
            text = f"Take this persona throughout: {lead}\n\n{rubric.text}"
            rubric = rubric.changed(text=text, constants=rubric.constants | {"persona": persona})
        else:
            rubric = rubric.changed(columns=(*rubric.columns, "persona"))
    # With `parse`, no reply form is imposed, and the rubric's own text says how to answer.
    return rubric.changed(parse={"path": field}) if field and not (rubric.parse or rubric.criteria) else rubric


def _as_trial(key: dict[str, Any], plan: Plan[Judgment]) -> Plan[Trial]:
    replies: Sequence[Reply] = ()
    try:
        calls = next(plan)
        while True:
            replies = yield calls
            calls = plan.send(replies)
    except StopIteration as end:
        return Trial(key, end.value, replies[-1] if replies else None)
