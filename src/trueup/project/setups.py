"""What a live run puts to the test: each judge with each rubric, on the cases of each stage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trueup.checks.outcomes import Subject
from trueup.domain.case import Case
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Draw
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.judging.entries import judged_parts
from trueup.judging.judge import Judge, Task
from trueup.judging.templates import UnfilledError, template_request
from trueup.judging.view import visible
from trueup.project.project import JudgeSource, Project
from trueup.read.anchors import anchors_of, with_frozen
from trueup.read.cases import freeze, require_work
from trueup.read.fitting import fitted
from trueup.read.rubric import RubricSource, read_rubric
from trueup.read.scales import require_good_and_bad, scale_of
from trueup.read.table import Table


@dataclass(frozen=True, eq=False)
class Setup:
    stage: str | None
    corpus: Corpus
    judge: Judge
    rubric: Rubric | None
    scale: Scale

    @property
    def subject(self) -> Subject:
        return Subject(self.stage, self.judge.name, self.rubric.name if self.rubric else None)

    def tasks(self, case: Case, draw: Draw) -> Iterator[Task]:
        """One for a case, and one for each order of a pair."""
        for order in ("ab", "ba") if self.scale.kind == "pairwise" else (None,):
            yield Task(case, self.rubric, self.scale, draw, order)


@dataclass(frozen=True, eq=False)
class Lineup:
    corpus: Corpus
    scale: Scale
    arms: list[Setup]

    @property
    def identity(self) -> list[tuple[str | None, str, str | None]]:
        return [(arm.stage, arm.judge.fingerprint, arm.rubric.version if arm.rubric else None) for arm in self.arms]


def line_up_setups(
    project: Project,
    cases: Table,
    rubrics: Sequence[RubricSource],
    judges: Sequence[JudgeSource],
    author: str | None = None,
    uses_labels: bool = True,
) -> Lineup:
    """Checks everything that can be checked before a call is paid for."""
    staged = cases.using(cases.frame.with_columns(cases.names("stage")))
    stages: list[str | None] = staged.frame["stage"].unique(maintain_order=True).to_list()
    panels = {stage: project.judges(judges, stage) for stage in (stages if not judges else [None])}
    papers = {stage: project.rubrics(rubrics, stage) for stage in (stages if not rubrics else [None])}
    papers = {stage: [fitted(rubric, cases, project.options) for rubric in its] for stage, its in papers.items()}
    project.options.require_found()
    every_rubric = [rubric for its in papers.values() for rubric in its]
    scale = scale_of(every_rubric, cases)
    if uses_labels:
        require_good_and_bad(scale, every_rubric, cases, None)
    corpus = freeze(cases, scale, author)
    arms = [
        Setup(stage, part, judge, rubric, scale)
        for stage, part in corpus.by_stage().items()
        for judge in panels[None if judges else stage]
        for rubric in papers[None if rubrics else stage] or (None,)
    ]
    for judge, rubric in {(arm.judge.name, id(arm.rubric)): (arm.judge, arm.rubric) for arm in arms}.values():
        judge.require(rubric)
        if judge.case_ids is None:
            project.options.found.asks_a_judge = True
            require_work(cases, rubric, scale)
            if rubric and rubric.is_template:
                _require_fillable(cases, corpus, rubric)
            if rubric and rubric.by_entry:
                _require_in_entries(cases, corpus, rubric)
        elif judge.case_ids.isdisjoint(corpus.frame["id"]):
            raise InputError(f"{judge.name}: no id matches a case, such as {shown(corpus.frame['id'][0])}")
    project.options.require_applied()
    return Lineup(corpus, scale, arms)


def _require_fillable(cases: Table, corpus: Corpus, rubric: Rubric) -> None:
    """A case that cannot fill the prompt gets no verdict, but a prompt that no case can fill is a mistake."""
    fault = None
    for case in corpus.cases():
        try:
            template_request(rubric, judged_parts(visible(case, rubric), rubric)[0])
            return
        except UnfilledError as error:
            fault = fault or error
    raise InputError(f"{cases.source}: no case can fill the slots of {rubric.name}: {fault}")


def _require_in_entries(cases: Table, corpus: Corpus, rubric: Rubric) -> None:
    for name in rubric.named_columns:
        entries = (entry for case in corpus.cases() for entry in judged_parts(visible(case, rubric), rubric))
        if name not in cases and not any(name in entry for entry in entries):
            raise cases.missing(name)


def line_up_with_anchors(
    project: Project,
    cases: Table,
    given: Sequence[RubricSource],
    judges: Sequence[JudgeSource],
    author: str | None = None,
) -> Lineup:
    """Every revision of a rubric judges the frozen copies in its anchors again."""
    rubrics = [read_rubric(source) for source in given]
    stages = cases.names("stage").unique(maintain_order=True)
    used = {its.version: its for stage in stages for its in project.rubrics(rubrics, stage)}
    held = [anchor for its in used.values() for anchor in anchors_of(project.settings.root, its)]
    return line_up_setups(project, with_frozen(cases, held), rubrics, judges, author)
