"""From lined-up outcomes to results, ranked against each other."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from trueup.checks.breakdown import breakdown
from trueup.checks.figures import confusion_counts, figures, score_fit, without_verdict
from trueup.checks.labellers import labeller_agreement
from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.readiness.kappa import kappa_estimate
from trueup.checks.readiness.measure import readiness
from trueup.checks.truth import NONE
from trueup.domain.answering import models_in
from trueup.domain.report import worst
from trueup.domain.result import Result
from trueup.domain.settings import Settings
from trueup.stats.estimate import ALPHA


def results(lined: Mapping[Subject, Outcomes], settings: Settings, alpha: float = ALPHA) -> list[Result]:
    measured = {subject: result(subject, outcomes, settings, alpha) for subject, outcomes in lined.items()}
    agreements = {truth: labeller_agreement(truth) for truth in {outcomes.truth for outcomes in lined.values()}}
    for subject, outcomes in lined.items():
        measured[subject].labellers = agreements[outcomes.truth]
    for stage in {subject.stage for subject in lined}:
        ranked = [s for s in lined if s.stage == stage and _can_rank(measured[s])]
        if len(ranked) > 1:
            _rank([(measured[s], lined[s]) for s in ranked], settings.bars["decided_rows"].target)
    return list(measured.values())


def result(subject: Subject, outcomes: Outcomes, settings: Settings, alpha: float = ALPHA) -> Result:
    checks = readiness(outcomes, settings, alpha)
    return Result(
        **subject._asdict(),
        state=worst(check.state for check in checks.values()),
        no_verdict=without_verdict(outcomes),
        checks=checks,
        figures=figures(outcomes) | score_fit(outcomes),
        scale=outcomes.truth.scale.kind,
        cases=len(outcomes.truth.corpus),
        judged=int(outcomes.asked.sum()),
        confusion=confusion_counts(outcomes),
        breakdown=breakdown(outcomes),
        causes=causes_in(outcomes.rows),
        models=models_in(outcomes.rows["model"].drop_nulls().unique()),
    )


def causes_in(judgments: pl.DataFrame) -> dict[str, int]:
    return dict(sorted(judgments["cause"].drop_nulls().value_counts().iter_rows()))


def _can_rank(measured: Result) -> bool:
    """A judge that leaves many answers without a verdict may owe its kappa to skipping the hard cases."""
    checks = measured.checks
    return "kappa" in checks and checks["kappa"].value is not None and checks["decided_rows"].state == "pass"


def _rank(rivals: list[tuple[Result, Outcomes]], fewest: float) -> None:
    """By kappa on the labelled cases that all were asked, since other cases may be easier or harder."""
    common = np.logical_and.reduce([outcomes.asked for _, outcomes in rivals]) & (rivals[0][1].truth.label != NONE)
    if common.sum() < fewest:
        return
    kappas = [kappa_estimate(replace(o, rows=o.rows.filter(common[o.case]))) for _, o in rivals]
    values = [estimate.value for estimate in kappas if estimate]
    for (measured, _), estimate in zip(rivals, kappas, strict=True):
        if estimate:
            measured.rank = 1 + sum(value > estimate.value for value in values)
            measured.figures |= {"common_kappa": estimate.value, "common_cases": int(common.sum())}
