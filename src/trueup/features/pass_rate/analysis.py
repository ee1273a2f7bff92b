"""The share of work that people would pass, from a judge's verdicts on all of it and labels on some."""

from dataclasses import dataclass

import numpy as np

from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.truth import NONE
from trueup.features.pass_rate.report import PassRate, Rate
from trueup.stats.design import Design, Floats, Mask
from trueup.stats.estimate import Estimate, combination
from trueup.stats.prediction_powered import Sample, corrected_mean, reliance, unmixed_mean

FEWEST_LABELS = 10
_ALPHA_FOR_ANOTHER_POPULATION = 0.002
_NO_VERDICT = 0.5
"""Such a case stays in: it may be harder than the rest, and the labels correct whatever stands for it."""


@dataclass(frozen=True)
class _Judged:
    predictions: Sample
    decided: Mask
    labels: Floats
    labelled: Mask
    weighed: Mask

    @classmethod
    def of(cls, outcomes: Outcomes) -> "_Judged":
        truth, first = outcomes.truth, outcomes.first
        assert truth.passing is not None
        case, verdict = outcomes.case[first], outcomes.verdict[first]
        label = truth.label[case]
        predictions = Sample(np.where(verdict == NONE, _NO_VERDICT, truth.passing[verdict]), outcomes.design(case))
        weighed = truth.corpus.column("weight").is_not_null().to_numpy()[case]
        return cls(predictions, verdict != NONE, truth.passing[label].astype(np.float64), label != NONE, weighed)

    @property
    def population(self) -> Sample:
        """Weights on the labelled rows alone say how those were drawn from the rest."""
        if self.weighed[~self.labelled].any() or self.labelled.all():
            return self.predictions
        return Sample(self.predictions.values, Design(np.ones(len(self.labels)), self.predictions.design.cluster))


def pass_rate(subject: Subject, work: Outcomes, sample: Outcomes | None, by_label: bool) -> PassRate:
    """`sample` holds the labels. It is `work` itself when they stand on some of the work."""
    judged = _Judged.of(work)
    population = judged.population
    result = PassRate(**subject._asdict(), state="unmeasured", no_verdict=int((~judged.decided).sum()))
    if judged.decided.any():
        result.judge_rate = _rate(population[judged.decided].mean)
    known = _Judged.of(sample) if sample else None
    if (lacking := FEWEST_LABELS - (int(known.labelled.sum()) if known else 0)) > 0 or not known:
        result.next = f"label at least {lacking} more cases, drawn at random; 100 make a useful interval"
        return result
    labels, labelled = known.labels[known.labelled], known.predictions[known.labelled]
    if by_label:
        estimate = unmixed_mean(labels, labelled, population)
        lack = "label cases of both outcomes, and use a judge that tells them apart"
        if estimate and estimate.value in (0, 1) and _differ(alike := labelled[labels == estimate.value], population):
            lack = (
                f"the judge errs differently on the work: it passes {population.mean.value:.0%} of that, and "
                f"{alike.mean.value:.0%} of the cases labelled {'pass' if estimate.value else 'fail'}. "
                "Label a random sample of the work"
            )
            estimate = None
    elif _differ(labelled, population):
        estimate = None
        lack = (
            f"the labelled cases are no random sample of the work: the judge passes {labelled.mean.value:.0%} of them "
            f"and {population.mean.value:.0%} of the work. Give them a `weight`, label a random sample, "
            "or use --by-label if they were picked by their outcome"
        )
    else:
        estimate, lack = (
            corrected_mean(labels, labelled, population, reliance(labels, labelled, population, sample is work)),
            "",
        )
        result.label_rate = _rate(Sample(labels, labelled.design).mean)
    if estimate:
        result.state, result.pass_rate = "pass", _rate(estimate)
    else:
        result.next = lack
    return result


def _differ(labelled: Sample, population: Sample) -> bool:
    low, high = combination([(1, labelled.mean), (-1, population.mean)]).bounds(_ALPHA_FOR_ANOTHER_POPULATION)
    return low > 0 or high < 0


def _rate(estimate: Estimate) -> Rate:
    low, high = estimate.bounds()
    return Rate(value=estimate.value, low=low, high=high, n=estimate.n)
