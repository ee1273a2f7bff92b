"""The figures that stand beside the checks. An unknown one is None."""

import numpy as np

from trueup.checks.outcomes import Outcomes
from trueup.checks.readiness.false_fail import error_rate
from trueup.checks.truth import NONE
from trueup.domain.result import Confusion
from trueup.stats.correlation import correlations, levels_of
from trueup.stats.estimate import Estimate
from trueup.stats.kappa import confusion
from trueup.stats.proportion import proportion

_MOST_CLASSES_SHOWN = 12


def figures(outcomes: Outcomes) -> dict[str, float | None]:
    decided, truth = outcomes.decided, outcomes.truth
    shares = {"agreement": proportion(decided.label == decided.verdict, decided.design)}
    if truth.passing is not None:
        shares["false_pass"] = error_rate(outcomes, accepted=False)
        shares["false_fail"] = error_rate(outcomes, accepted=True)
        shares["prevalence"] = proportion(~truth.passing[decided.label], decided.design)
    if truth.scale.kind == "pairwise" and outcomes.swapped.any():
        chose = outcomes.first & np.isin(outcomes.verdict, (0, 1))
        shares["chose_first"] = outcomes.share((outcomes.verdict == outcomes.swapped)[chose], outcomes.case[chose])
    found = {key: value for name, share in shares.items() for key, value in with_interval(name, share).items()}
    return found | {"usd_per_1000": _cost(outcomes)}


def with_interval(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    values = (estimate.value, *estimate.bounds()) if estimate else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def confusion_counts(outcomes: Outcomes) -> Confusion | None:
    decided, classes = outcomes.decided, outcomes.truth.classes
    if not len(decided.case) or len(classes) > _MOST_CLASSES_SHOWN:
        return None
    counts = confusion(decided.label, decided.verdict, len(classes))
    return Confusion(classes=list(classes), counts=counts.astype(int).tolist())


def without_verdict(outcomes: Outcomes) -> int:
    return int((outcomes.first & (outcomes.verdict == NONE)).sum())


def _cost(outcomes: Outcomes) -> float | None:
    """Of one trial on a thousand cases."""
    costs = outcomes.rows["usd"].filter(outcomes.first)
    return None if costs.has_nulls() or costs.is_empty() else 1000 * float(costs.sum()) / int(outcomes.asked.sum())


def score_fit(outcomes: Outcomes) -> dict[str, float | None]:
    """On the first trial. Empty for any other scale."""
    truth, decided = outcomes.truth, outcomes.decided
    if truth.scale.kind != "ordinal" or not len(decided.case):
        return {}
    labels, scores = (truth.levels, decided.label), (truth.levels, decided.verdict)
    rows = outcomes.first & (outcomes.verdict != NONE) & (truth.label[outcomes.case] != NONE)
    given = outcomes.rows["score"].to_numpy()[rows]
    # Many different scores were rounded to the truth's levels, which is too coarse for ranks.
    if not np.isnan(given).any() and not np.array_equal(given, truth.levels[decided.verdict]):
        scores = levels_of(given)
        labels = levels_of(truth.corpus.column("label").gather(decided.case).cast(float).to_numpy())
    return correlations(labels, scores, decided.design.weight)
