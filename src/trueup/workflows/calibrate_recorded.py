"""Calibration from recorded verdicts: no call is made, and every row is used."""

from collections.abc import Sequence

import polars as pl

from trueup.checks.outcomes import line_up
from trueup.checks.results import results
from trueup.checks.score_fit import score_fit
from trueup.domain.reports.base import worst
from trueup.domain.reports.calibration import CalibrationReport
from trueup.ledger.frames import store_corpus
from trueup.read.rubric import RubricSource
from trueup.read.table import Table
from trueup.workflows.matching import Matching
from trueup.workflows.project import Project
from trueup.workflows.recording import read_recording
from trueup.workflows.run import Limits, Run


def calibrate_recorded(
    project: Project,
    cases: Table,
    verdicts: Table,
    rubrics: Sequence[RubricSource],
    author: str | None,
    limits: Limits,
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
        from trueup.workflows.grading_recorded import grade_recording, graded_recording

        graded = graded_recording(project, read, measured)
    report = CalibrationReport(
        corpus=store_corpus(project.ledger, corpus),
        unmatched_verdicts=len(recorded.unmatched),
        results=list(measured.values()),
        notes=list(dict.fromkeys([*notes, *read.notes])),
    )
    if len(lined) > 1:
        from trueup.workflows.cheapest import cheapest_ready

        report.cheapest = cheapest_ready(lined, measured, project.settings, meaning)
    with Run(project, report.kind, verdicts.source, limits, corpus=corpus.id) as run:
        if read.grading:
            grade_recording(project, run, graded, matching, corpus.id)
        report.state = worst(result.state for result in report.results)
        return run.finish(report, judgments)
