"""Calibration from recorded verdicts: no call is made, and every row is used."""

from collections.abc import Sequence

import polars as pl

from trueup.checks.figures import score_fit
from trueup.checks.outcomes import line_up
from trueup.checks.results import results
from trueup.domain.report import worst
from trueup.domain.result import CalibrationReport
from trueup.ledger.frames import store_corpus
from trueup.project.issue_matching import Matching
from trueup.project.project import Project
from trueup.project.recorded import read_recording
from trueup.project.run import Run, RunSettings
from trueup.read.rubric import RubricSource
from trueup.read.table import Table


def calibrate_recorded(
    project: Project,
    cases: Table,
    verdicts: Table,
    rubrics: Sequence[RubricSource],
    author: str | None,
    limits: RunSettings,
    matching: Matching,
    notes: Sequence[str] = (),
) -> CalibrationReport:
    """A rubric, if one is given, says what the verdicts mean. Only a matcher that is named makes calls."""
    read = read_recording(project, cases, verdicts, rubrics, author)
    corpus, scale, meaning, judgments, recorded = read.corpus, read.scale, read.rubrics, read.judgments, read.as_read
    lined = line_up(corpus, scale, judgments)
    measured = dict(zip(lined, results(lined, project.settings), strict=True))
    for name, scores in recorded.other_scores.items() if judgments.height == recorded.judgments.height else ():
        reread = judgments.with_columns(score=scores, verdict=scores.round(1).cast(pl.String))
        for subject, outcomes in line_up(corpus, scale, reread).items():
            measured[subject].figures |= {f"{name}_{key}": value for key, value in score_fit(outcomes).items()}
    # A small table takes less time than its imports, so grading and pricing are imported only where they apply.
    if read.grading:
        from trueup.features.calibrate.rubric_checks import grade_recording, graded_recording

        graded = graded_recording(project, read, measured)
    report = CalibrationReport(
        corpus=store_corpus(project.ledger, corpus),
        unmatched_verdicts=len(recorded.unmatched),
        results=list(measured.values()),
        notes=list(dict.fromkeys([*notes, *read.notes])),
    )
    if len(lined) > 1:
        from trueup.features.calibrate.cheapest import cheapest_ready

        report.cheapest = cheapest_ready(lined, measured, project.settings, meaning)
    with Run(project, report.kind, verdicts.source, limits, corpus=corpus.id) as run:
        if read.grading:
            grade_recording(project, run, graded, matching, corpus.id)
        report.state = worst(result.state for result in report.results)
        return run.finish(report, judgments)
