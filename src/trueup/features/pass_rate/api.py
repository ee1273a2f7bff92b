"""The true pass rate of work that only a judge has read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, Unpack

import polars as pl

from trueup.checks.outcomes import Outcomes, Subject, line_up
from trueup.domain.arming import stage_key
from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Progress
from trueup.domain.report import worst
from trueup.domain.scale import Scale
from trueup.features.pass_rate import analysis as check
from trueup.features.pass_rate.report import PassRateReport
from trueup.features.pass_rate.sources import captured, gated_work, is_part, with_labels, with_verdicts
from trueup.project.live import Sample, ask_everything
from trueup.project.project import JudgeSource, Project, several
from trueup.project.recorded import read_recording
from trueup.project.run import Run, RunSettings
from trueup.project.sampling import Sampling, open_run
from trueup.project.setups import line_up_setups
from trueup.read.cases import CaseFile, read_cases
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import RubricSource
from trueup.read.table import TableSource, read_table

_Lined: TypeAlias = Mapping[Subject, Outcomes]

_KIND = "pass_rate"


def pass_rate(
    cases: TableSource | None = None,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    verdicts: TableSource | None = None,
    labelled: TableSource | None = None,
    corpus: str | None = None,
    by_label: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> PassRateReport:
    """The share of `cases` that people would pass: the judge's share, corrected by its errors on labelled cases.

    The labels stand on some of the cases, in `labelled`, or in a captured `corpus`. `by_label` says that they were
    picked by their outcome. Without `cases`, it is the work that armed gates decided, with their audits as labels.
    """
    limits = RunSettings(budget, concurrency, confirm, on_progress)
    if (judge and verdicts is not None) or (corpus and labelled is not None):
        raise InputError("give a judge or recorded verdicts, and labelled cases or a corpus, not both")
    if cases is None and any(given is not None for given in (rubric, judge, verdicts, labelled, corpus)):
        raise InputError("name the file of cases whose pass rate is wanted")
    with Project(TableOptions.of(**reading)) as project:
        options = project.options
        work = read_cases(gated_work(project) if cases is None else cases, options)
        other = captured(project, corpus) if corpus else None if labelled is None else read_cases(labelled, options)
        shared = None if verdicts is None else read_table(verdicts, options, "verdicts")
        work = replace(work, verdicts=None if judge else shared or work.verdicts)
        if other is None:
            sources = [work]
        elif not corpus and is_part(other, work):
            sources = with_labels(work, other)
        else:
            sources = [work, with_verdicts(work, other, shared) if work.verdicts else other]
        if not work.verdicts:
            return _live(project, sources, several(rubric), several(judge), by_label, limits)
        report = _recorded(project, sources, several(rubric), by_label)
        with Run(project, _KIND, work.cases.source, limits) as run:
            return run.finish(report)


def _recorded(
    project: Project, sources: Sequence[CaseFile], rubrics: Sequence[RubricSource], by_label: bool
) -> PassRateReport:
    lined: list[_Lined] = []
    scale = None
    for source in reversed(sources):  # The labels tell the scale.
        assert source.verdicts
        read = read_recording(project, source.cases, source.verdicts, rubrics, scale=scale)
        scale = _able_to_fail(read.scale)
        lined.insert(0, line_up(read.corpus, scale, read.judgments))
    report = _report(sources, lined, by_label)
    if len(sources) == 1:  # Else one table may hold the verdicts on both, which are then not left out.
        report.notes += read.notes
    return report


def _live(
    project: Project,
    sources: Sequence[CaseFile],
    rubrics: list[Any],
    judges: list[Any],
    by_label: bool,
    limits: RunSettings,
) -> PassRateReport:
    lineups = [line_up_setups(project, source.cases, rubrics, judges) for source in sources]
    work, scale = lineups[0], _able_to_fail(lineups[0].scale)
    if not lineups[-1].corpus.column("label").count():
        raise InputError(
            f"{sources[-1].cases.source}: no case has a label, so the judge's errors cannot be corrected. "
            "Label a random sample, or give --labelled FILE or --corpus NAME."
        )
    stages = {stage_key(arm.stage) for arm in work.arms}
    courses = [
        [Sample.of(arm, 1, 0, every_case=lineup is work) for arm in lineup.arms if stage_key(arm.stage) in stages]
        for lineup in lineups
    ]
    if not courses[-1]:
        raise InputError(f"{sources[-1].cases.source}: no labelled case is of the work's stage, {shown(min(stages))}")
    asked = [course for its in courses for course in its]
    with open_run(project, _KIND, work, asked, Sampling(1, full=True), limits) as run:
        tables = [ask_everything(run.runner, its, run.series) for its in courses]
        if run.stopped:  # What was judged so far is no random sample.
            return run.finish(PassRateReport(state="unmeasured"))
        lined = [line_up(lineup.corpus, scale, table) for lineup, table in zip(lineups, tables, strict=True)]
        return run.finish(_report(sources, lined, by_label))


def _able_to_fail(scale: Scale) -> Scale:
    if not scale.can_fail:
        raise InputError(
            "a pass rate needs pass and fail. Give a --rubric with `passing` classes or a `pass_at` score."
        )
    return scale


def _report(sources: Sequence[CaseFile], lined: Sequence[_Lined], by_label: bool) -> PassRateReport:
    """The first holds the work, and the last the labels."""
    work = lined[0]
    samples = {subject._replace(stage=stage_key(subject.stage)): its for subject, its in lined[-1].items()}
    report = PassRateReport(notes=[note for source in sources for note in source.notes])
    for subject, outcomes in work.items():
        sample = outcomes if len(lined) == 1 else samples.get(subject._replace(stage=stage_key(subject.stage)))
        report.results.append(check.pass_rate(subject, outcomes, sample, by_label))
    report.state = worst(result.state for result in report.results)
    judged = pl.concat(outcomes.rows["id"] for outcomes in work.values()).n_unique()
    if left_out := sources[0].cases.frame.height - judged:
        report.notes.append(f"Left out {left_out:,} of the cases, which have no row among the verdicts.")
    return report
