"""Calibration from recorded verdicts: no call is made, and every row is used."""

from collections.abc import Mapping, Sequence

import polars as pl

from trueup.checks.grading import Evidence
from trueup.checks.outcomes import Subject, line_up
from trueup.checks.results import results
from trueup.checks.score_fit import score_fit
from trueup.checks.scores import artifacts_of, doubtful_span, judged
from trueup.domain.corpus import Corpus
from trueup.domain.reports.base import worst
from trueup.domain.reports.calibration import CalibrationReport, Result
from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.ledger.frames import store_corpus
from trueup.ledger.rubrics import store_rubric
from trueup.read.anchors import anchors_of
from trueup.read.rubric import RubricSource
from trueup.read.table import Table
from trueup.workflows.cheapest import cheapest_ready
from trueup.workflows.grading import Graded, Matching, add_other_models, conclude_grading, match_issues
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
    graded = _graded(project, corpus, scale, judgments, measured, meaning) if read.grading else []
    report = CalibrationReport(
        corpus=store_corpus(project.ledger, corpus),
        unmatched_verdicts=len(recorded.unmatched),
        results=list(measured.values()),
        cheapest=cheapest_ready(lined, measured, project.settings, meaning),
        notes=list(dict.fromkeys([*notes, *read.notes])),
    )
    with Run(project, report.kind, verdicts.source, limits, corpus=corpus.id) as run:
        if graded:
            match_issues(project, run, graded, matching)
            add_other_models(project, graded, corpus.id)
            conclude_grading(project, run, graded, corpus.id)
        report.state = worst(result.state for result in report.results)
        return run.finish(report, judgments)


def _graded(
    project: Project,
    corpus: Corpus,
    scale: Scale,
    judgments: pl.DataFrame,
    measured: Mapping[Subject, Result],
    rubrics: Sequence[Rubric],
) -> list[Graded]:
    """A rubric stands for the variant of its name, or for the only variant that there is."""
    known = {stage: artifacts_of(part, scale) for stage, part in corpus.by_stage().items()}
    rows = judgments.partition_by("judge", "variant", as_dict=True)
    lone = rubrics[0] if len(rubrics) == 1 and judgments["variant"].n_unique() == 1 else None
    ids = {variant: set(its["id"]) for (variant,), its in judgments.group_by("variant")}
    graded = []
    for (stage, judge, variant), result in measured.items():
        rubric = next((its for its in rubrics if its.name == variant), lone)
        if rubric:
            store_rubric(project.ledger, rubric)
            result.rubric, result.rubric_version = result.rubric or rubric.name, rubric.version
        own = ids[variant]
        # One catalogue serves several rubrics, each with artifacts of its own.
        foreign = set().union(*(theirs for theirs in ids.values() if own.isdisjoint(theirs)))
        artifacts = judged(
            [its for its in known[stage] if its.case.id not in foreign], rows[judge, variant], rubric, scale
        )
        result.notes += filter(None, [doubtful_span(rows[judge, variant], rubric, scale)])
        graded.append(Graded(result, Evidence(rubric, artifacts, anchors_of(project.settings.root, rubric))))
    return graded
