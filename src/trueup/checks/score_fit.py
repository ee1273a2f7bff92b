"""How closely a judge's scores follow labels that are scores."""

import numpy as np

from trueup.checks.outcomes import Outcomes
from trueup.checks.truth import NONE
from trueup.stats.correlation import correlations, levels_of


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
