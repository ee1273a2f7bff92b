"""A comparison that asks the judge, and goes deeper on the fixtures where its answers disagree."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from trueup.domain import judgment_table
from trueup.domain.case import Case
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError, listed
from trueup.domain.exchange import Draw, Plan, Reply
from trueup.domain.judgment import Judgment
from trueup.domain.report import CostReport
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.features.compare.analysis import SIDES, ComparisonData
from trueup.features.compare.by_fixture import DEEPEST, next_depth
from trueup.features.compare.conclude import concluded, field_scale, fields_of, joint_scale
from trueup.features.compare.fixtures import Fixture, fixtures_in, persona_profile
from trueup.features.compare.reply_field import read_field
from trueup.features.compare.report import ComparisonReport, Version
from trueup.judging.judge import Judge, SingleJudge
from trueup.ledger.frames import store_corpus
from trueup.ledger.rubrics import first_seen, load_rubric, store_rubric
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import Run, RunSettings
from trueup.project.setups import Setup
from trueup.read.cases import CaseFile, freeze, require_work
from trueup.read.fitting import fitted
from trueup.read.revisions import rubric_at
from trueup.read.rubric import RubricSource, read_rubric, rubric_text
from trueup.runner.estimate import estimate


class FixtureTrial(NamedTuple):
    key: dict[str, Any]
    """Its place in the judgment table."""
    judgment: Judgment
    reply: Reply | None
    """Kept, since the class may be any field of it."""


@dataclass(frozen=True)
class FixtureSetup:
    case: Case
    arms: Sequence[Setup]

    def plans(self, trials: range, series: str) -> Iterator[Plan[FixtureTrial]]:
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
) -> dict[str, FixtureSetup]:
    arms: dict[tuple[str | None, str | None], tuple[str | None, list[Setup]]] = {}
    benches = {}
    for case in corpus.cases():
        persona, field = setting = fixtures[case.id].persona, fields[case.id]
        if setting not in arms:
            profile = persona and persona_profile(persona, persona_folders)
            told = [_as_told(rubric, judge, profile, field) for rubric in rubrics]
            arms[setting] = profile, [Setup(None, corpus, judge, rubric, rubric.answers) for rubric in told]
        profile, its = arms[setting]
        benches[case.id] = FixtureSetup(Case(case.id, {**case.fields, "persona": profile}), its)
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


def _as_trial(key: dict[str, Any], plan: Plan[Judgment]) -> Plan[FixtureTrial]:
    replies: Sequence[Reply] = ()
    try:
        calls = next(plan)
        while True:
            replies = yield calls
            calls = plan.send(replies)
    except StopIteration as end:
        return FixtureTrial(key, end.value, replies[-1] if replies else None)


_USUAL_DEPTH = 7
"""What is assumed of every fixture in telling whether a run is dear."""


class LiveComparison:
    """Making one checks all that can be checked before a call is paid for."""

    def __init__(
        self,
        project: Project,
        read: CaseFile,
        sources: Sequence[RubricSource],
        judge: JudgeSource | None,
        field: str | None,
        trials: int,
        persona_folders: Sequence[Path],
    ) -> None:
        if not 1 <= trials <= 100:
            raise InputError("trials must be from 1 to 100")
        self._project, self._read, self._field, cases = project, read, field, read.cases
        self._rubrics = rubrics = [fitted(_snapshot(project, source), cases, project.options) for source in sources]
        self._judge = project.judges(several(judge))[0]
        project.options.found.asks_a_judge = True
        project.options.require_found()
        self._fixtures = fixtures_in(cases)
        fields, scale = self._reading(())
        self._corpus = freeze(cases, scale)
        for rubric in rubrics:
            self._judge.require(rubric)
            if self._judge.case_ids is None:
                require_work(cases, rubric, rubric.answers)
        project.options.require_applied()
        self._benches = set_up(self._corpus, self._fixtures, fields, rubrics, self._judge, persona_folders)
        self._first = min(trials, self._judge.most_trials or trials)
        self._opening = dict.fromkeys(self._benches, range(1, self._first + 1))

    def cost(self, fresh: bool) -> CostReport:
        project, first = self._project, self._first
        ledger = None if fresh else project.ledger_if_any
        report = CostReport(estimates=estimate(self._plans(self._opening, ""), project.backends, ledger))
        if 1 < first < DEEPEST and not self._judge.most_trials:
            report.notes.append(
                f"That is for {first} trials an arm. A fixture whose answers differ goes on to as many as {DEEPEST}."
            )
        return report

    def run(self, limits: RunSettings, fresh: bool) -> ComparisonReport:
        project, judge, first, wanted = self._project, self._judge, self._first, self._opening
        deeper = 1 if first == 1 else max(1, _USUAL_DEPTH / first)
        limits.approve(project, lambda: self._plans(wanted, "unasked" if fresh else ""), deeper)
        old, new = self._rubrics
        for rubric in (old, new):
            store_rubric(project.ledger, rubric)
        asked = [judge.fingerprint, old.version, new.version, self._field, first]
        stored = store_corpus(project.ledger, self._corpus)
        with Run(project, "comparison", asked, limits, corpus=stored, fresh=fresh) as run:
            trials = [trial for trial in run.runner.run(self._plans(wanted, run.series)) if trial]
            fields, scale = self._reading([trial.reply.text for trial in trials if trial.reply])
            while True:
                evidence = ComparisonData(self._corpus, self._fixtures, scale, _judgments(trials, fields), first)
                if run.stopped or judge.most_trials or not (wanted := _next_round(wanted, evidence)):
                    break
                trials += filter(None, run.runner.run(self._plans(wanted, run.series)))
            report = ComparisonReport(
                corpus=stored,
                judge=judge.name,
                old=Version(name=old.name, version=old.version),
                new=Version(name=new.name, version=new.version),
                diff=_diff(old, new),
                notes=self._read.notes + _cautions(self._fixtures, fields, self._rubrics, judge),
            )
            smoke = "one trial is a smoke test, which only shows that both rubrics run" if first == 1 else None
            return concluded(project, run, report, evidence, "the run is not finished" if run.stopped else smoke)

    def _reading(self, replies: Sequence[str]) -> tuple[dict[str, str | None], Scale]:
        """Where each fixture's class stands, and the scale. Replies may hold a metric that no rubric spells out."""
        rubrics, fault = self._rubrics, _why_no_field(self._rubrics, self._judge)
        texts = [*(rubric.wording for rubric in rubrics), *(() if fault else replies)]
        fields = fields_of(self._fixtures, self._field, texts)
        if not any(fields.values()):
            return fields, _shared_scale(*rubrics)
        if fault:
            raise InputError(f"{fault}: leave out --field and the fixtures' metric")
        return fields, field_scale(rubrics, self._read.cases)

    def _plans(self, wanted: Mapping[str, range], series: str) -> list[Plan[FixtureTrial]]:
        return [plan for name, numbers in wanted.items() for plan in self._benches[name].plans(numbers, series)]


def _next_round(last: Mapping[str, range], evidence: ComparisonData) -> dict[str, range]:
    depths = {name: next_depth(*evidence.answers[name], evidence.first) for name in last}
    return {name: range(last[name].stop, depth + 1) for name, depth in depths.items() if depth}


def _judgments(trials: Sequence[FixtureTrial], fields: Mapping[str, str | None]) -> pl.DataFrame:
    def row(key: dict[str, Any], judgment: Judgment, reply: Reply | None) -> dict[str, Any]:
        if reply and (field := fields[key["id"]]):
            judgment = replace(read_field(reply, field), model=judgment.model, usd=judgment.usd)
        return judgment_table.row(judgment, **key)

    return judgment_table.from_rows(row(*trial) for trial in trials)


def _snapshot(project: Project, source: RubricSource) -> Rubric:
    """A file, `REVISION:FILE`, or a version that the ledger keeps. It is read once, so later edits change nothing."""
    if not isinstance(source, str) or Path(source).exists():
        return read_rubric(source)
    revision, _, path = source.partition(":")
    if path:
        return rubric_at(revision, path)
    ledger = project.ledger_if_any if re.fullmatch("[0-9a-f]{12}", source) else None
    return load_rubric(ledger, source) if ledger and first_seen(ledger, source) else read_rubric(source)


def _why_no_field(rubrics: Sequence[Rubric], judge: Judge) -> str | None:
    if style_of(judge) not in ("chat", "case"):
        return f"the judge {judge.name!r} writes no JSON of its own"
    if any(rubric.pairwise or rubric.by_entry for rubric in rubrics):
        return "a rubric for pairs or for entries gets several replies a trial, and is compared by its verdict"
    return None


def _shared_scale(old: Rubric, new: Rubric) -> Scale:
    if old.classes and new.classes:
        return joint_scale([old.answers, new.answers])
    if old.answers.kind != new.answers.kind or old.answers.bounds != new.answers.bounds:
        raise InputError(
            f"the two rubrics answer on different scales: {old.answers.describe()}, and {new.answers.describe()}"
        )
    return max(new.answers, old.answers, key=lambda scale: len(scale.classes))


def _cautions(
    fixtures: Mapping[str, Fixture], fields: Mapping[str, str | None], rubrics: Sequence[Rubric], judge: Judge
) -> list[str]:
    notes = []
    if judge.deterministic:
        notes.append("This judge is deterministic: its trials are copies of one answer, so they can show no variance.")
    unused = {
        f.metric for name, f in fixtures.items() if f.metric and not (fields[name] or "verdict").endswith(f.metric)
    }
    if unused:
        notes.append(f"These metrics are no field of the judge's replies, and were not used: {listed(sorted(unused))}.")
    if any(f.persona for f in fixtures.values()) and any(
        r.is_template and "persona" not in r.named_columns for r in rubrics
    ):
        notes.append("A template is sent with nothing added: it takes the fixtures' personas only at {persona}.")
    return notes


def _diff(old: Rubric, new: Rubric) -> str:
    before, after = (
        rubric_text(rubric.changed(name="rubric"), Path("rubric.md")).splitlines() for rubric in (old, new)
    )
    return "\n".join(difflib.unified_diff(before, after, old.name, new.name, lineterm=""))
