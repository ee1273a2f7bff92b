"""Calibration from recorded verdicts: no call is made, and every row is used."""

from collections.abc import Sequence

import polars as pl

from trueup.checks.outcomes import line_up
from trueup.checks.results import results
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.reports.base import worst
from trueup.domain.reports.calibration import CalibrationReport
from trueup.ledger.frames import store_corpus
from trueup.read.cases import freeze
from trueup.read.rubric import RubricSource
from trueup.read.table import Table
from trueup.read.verdicts import read_recorded
from trueup.workflows.arms import fitted, scale_of
from trueup.workflows.project import Project
from trueup.workflows.run import Limits, Run


def calibrate_recorded(
    project: Project, cases: Table, verdicts: Table, rubrics: Sequence[RubricSource], author: str | None
) -> CalibrationReport:
    """A rubric, if one is given, says only what the verdicts mean."""
    project.options.require_applied()
    meaning = [fitted(rubric, cases) for rubric in project.rubrics(rubrics)] if rubrics else []
    scale = scale_of(meaning, cases, verdicts)
    corpus = freeze(cases, scale, author)
    threshold = meaning[0].parse.threshold if meaning and meaning[0].parse else None
    recorded = read_recorded(verdicts, corpus.frame["id"], scale, threshold)
    judgments = _with_overall(recorded.judgments, verdicts.source)
    measured = results(line_up(corpus, scale, judgments), project.settings)
    report = CalibrationReport(
        state=worst(result.state for result in measured),
        corpus=store_corpus(project.ledger, corpus),
        unmatched_verdicts=len(recorded.unmatched),
        results=measured,
    )
    if len(recorded.unmatched):
        examples = listed(map(shown, recorded.unmatched.unique(maintain_order=True).head(3)))
        report.notes.append(
            f"Left out {len(recorded.unmatched):,} of the verdicts, whose ids match no case, such as {examples}."
        )
    with Run(project, report.kind, verdicts.source, Limits(), corpus=corpus.id) as run:
        return run.finish(report, judgments)


def _with_overall(judgments: pl.DataFrame, source: str) -> pl.DataFrame:
    """The verdicts on a lone criterion are the whole judgment."""
    if judgments["criterion"].has_nulls():
        return judgments
    if len(names := judgments["criterion"].unique(maintain_order=True)) > 1:
        raise InputError(
            f"{source}: the verdicts are on several criteria ({listed(names)}), and a case has one label. "
            "Choose with --where criterion=NAME."
        )
    return judgments.with_columns(criterion=pl.lit(None, pl.String))
