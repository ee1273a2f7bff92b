"""Calibration that asks the judges."""

from collections.abc import Mapping, Sequence

import polars as pl

from trueup.checks.outcomes import Outcomes, Subject, line_up
from trueup.checks.results import results
from trueup.checks.rubric.spread import MOST_TRIALS
from trueup.checks.votes import vote_notes
from trueup.domain import judgment_table
from trueup.domain.answering import mixed
from trueup.domain.family import family_of
from trueup.domain.report import CostReport, load_report, worst
from trueup.domain.result import CalibrationReport, Result
from trueup.features.calibrate.cheapest import cheapest_ready
from trueup.features.calibrate.rubric_checks import Examination, examine, merged
from trueup.judging.panel import Panel
from trueup.ledger import runs
from trueup.ledger.frames import load_frame
from trueup.ledger.schema import judging as schema
from trueup.project.issue_matching import Matching
from trueup.project.leakage import exposed_cases
from trueup.project.live import Sample, ask_everything, ask_until_settled, whole_plans
from trueup.project.project import Project
from trueup.project.run import RunSettings
from trueup.project.sampling import Sampling, open_run
from trueup.project.setups import Lineup, Setup
from trueup.runner.estimate import estimate

_EARLIER_RUNS_SEARCHED = 50


def cost_of(project: Project, lineup: Lineup, sampling: Sampling, batch: bool = False) -> CostReport:
    RunSettings(batch=batch).require_usable(project)
    opening = [course for its in _examinations(project, lineup, sampling).values() for course in its.opening()]
    plans = whole_plans([*sampling.courses(lineup), *opening], "")
    ledger = None if sampling.fresh else project.ledger_if_any
    report = CostReport(estimates=estimate(plans, project.backends, ledger, batch))
    if not plans:
        report.notes.append("No case has a label. Name your column of them with --map label=COLUMN.")
    elif opening and sampling.trials is None:
        report.notes.append(f"While the spread is undecided, the run goes on to as many as {MOST_TRIALS} trials.")
    elif not sampling.full:
        report.notes.append("The run stops once its outcome is certain, which usually takes far fewer calls.")
    return report


def calibrate_live(
    project: Project,
    lineup: Lineup,
    sampling: Sampling,
    limits: RunSettings,
    matching: Matching,
    notes: Sequence[str] = (),
) -> CalibrationReport:
    courses, examinations = sampling.courses(lineup), _examinations(project, lineup, sampling)
    opening = [course for its in examinations.values() for course in its.opening()]
    with open_run(project, "calibration", lineup, [*courses, *opening], sampling, limits) as run:
        families = {arm.judge.name: arm.judge.family for arm in lineup.arms}
        earlier = _earlier_judges(project, lineup, families)

        def lined_up(judgments: pl.DataFrame) -> Mapping[Subject, Outcomes]:
            both = pl.concat([judgments, earlier])
            return line_up(lineup.corpus, lineup.scale, both, lambda name: families.get(name) or family_of(name))

        if sampling.full:
            judgments = ask_everything(run.runner, courses, run.series)
        else:
            judgments = ask_until_settled(run.runner, courses, run.series, project.settings, lined_up)
        lined = lined_up(judgments)
        own = {course.arm.subject: lined[course.arm.subject] for course in courses if course.arm.subject in lined}
        measured = dict(zip(own, results(own, project.settings), strict=True))
        report = CalibrationReport(corpus=lineup.corpus.id, notes=list(notes))
        report.results = [_described(project, course, measured.get(course.arm.subject)) for course in courses]
        for course, result in zip(courses, report.results, strict=True):
            if isinstance(course.arm.judge, Panel) and course.arm.subject in own:
                result.notes += vote_notes(own[course.arm.subject])
        if sampling.full and not run.stopped:
            report.cheapest = cheapest_ready(own, measured, project.settings, None)
        if examinations:
            described = dict(zip(lineup.arms, report.results, strict=True))
            examine(
                project, run, [(its, described[arm]) for arm, its in examinations.items()], matching, lineup.corpus.id
            )
            judgments = merged([judgments, *(its.judgments for its in examinations.values())])
        # The other judges are there for comparison: a stage's first is the one on trial.
        on_trial = {course.arm.stage: course.arm.judge.name for course in reversed(courses)}
        report.state = worst(result.state for result in report.results if result.judge == on_trial[result.stage])
        return run.finish(report, judgments)


def _described(project: Project, course: Sample, measured: Result | None) -> Result:
    arm = course.arm
    result = measured or Result(
        **arm.subject._asdict(), state="unmeasured", scale=arm.scale.kind, cases=len(arm.corpus)
    )
    result.partial, result.fingerprint, result.family = (
        course.partial,
        arm.judge.fingerprint,
        arm.judge.family,
    )
    if course.cut_short and result.state == "pass":
        result.state = "unmeasured"
    if repeat := result.checks.get("self_consistency"):
        if repeat.value is not None and arm.judge.deterministic:
            repeat.note = "This judge is deterministic, so it was asked once, and its consistency proves little."
        if course.trials > 1 and not course.reach.repeated and result.state == "fail":
            repeat.next = "not run: a check has already failed"
    if mixed(result.models):
        result.notes.append(f"More than one model answered: {', '.join(result.models)}.")
    if arm.rubric:
        result.rubric_version = arm.rubric.version
        if seen := exposed_cases(project.ledger, arm.corpus, arm.rubric).sum():
            result.notes.append(
                f"These figures are optimistic: this version of the rubric came after the errors on {seen:,} of "
                "these cases were shown. Confirm it on other cases."
            )
    return result


def _earlier_judges(project: Project, lineup: Lineup, families: dict[str, str]) -> pl.DataFrame:
    """The latest verdicts on this corpus by judges of other families, for the self-preference check.

    Adds those judges to `families`.
    """
    found, present = [judgment_table.from_rows([])], set(families.values())
    alike = (
        schema.runs.c.corpus == lineup.corpus.id,
        schema.runs.c.kind == "calibration",
        schema.runs.c.status == "complete",
    )
    for run in runs.newest(project.ledger, *alike, limit=_EARLIER_RUNS_SEARCHED):
        report = load_report(run.report or "")
        assert isinstance(report, CalibrationReport) and run.judgments
        others = {
            result.judge: result.family
            for result in report.results
            if result.family
            and result.family not in present
            and result.judge not in families
            and result.scale == lineup.scale.kind
        }
        if others:
            found.append(load_frame(project.ledger, run.judgments).filter(pl.col("judge").is_in(list(others))))
            families |= others
    return pl.concat(found)


def _examinations(project: Project, lineup: Lineup, sampling: Sampling) -> dict[Setup, Examination]:
    graded = filter(Examination.applies, lineup.arms)
    return {arm: Examination(project, arm, sampling.trials, sampling.seed, sampling.full) for arm in graded}
