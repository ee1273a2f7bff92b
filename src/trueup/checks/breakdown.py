"""The first trial's pass rate by length and by author, and the spread of its scores."""

from collections.abc import Iterable, Iterator

import numpy as np

from trueup.checks.outcomes import Outcomes
from trueup.checks.truth import NONE
from trueup.domain.result import Breakdown, Distribution, PassRate
from trueup.stats.design import Mask
from trueup.stats.proportion import proportion

_MOST_AUTHORS = 8
_BANDS = 10
_USUAL_TOPS = (1, 5, 10, 100)


def breakdown(outcomes: Outcomes) -> Breakdown:
    return Breakdown(
        by_length=_pass_rates(outcomes, _length_halves(outcomes)),
        by_author=_pass_rates(outcomes, _authors(outcomes)),
        scores=_distribution(outcomes),
    )


def _pass_rates(outcomes: Outcomes, kinds: Iterable[tuple[str, Mask]]) -> list[PassRate]:
    if (passing := outcomes.truth.passing) is None:
        return []
    decided, rates = outcomes.decided, []
    for name, rows in kinds:
        design = decided.design[rows]
        if passed := proportion(passing[decided.verdict[rows]], design):
            low, high = passed.bounds()
            labelled = float(np.average(passing[decided.label[rows]], weights=design.weight))
            rates.append(PassRate(name=name, n=passed.n, value=passed.value, low=low, high=high, labelled=labelled))
    return rates if len(rates) > 1 else []


def _length_halves(outcomes: Outcomes) -> Iterator[tuple[str, Mask]]:
    """Within good and bad work, since longer work may well be better."""
    truth, decided = outcomes.truth, outcomes.decided
    assert truth.passing is not None
    good, half = truth.passing[decided.label], truth.longer[decided.case]
    if (half == 1).any() and (half == 0).any():
        for quality, rows in (("good", good), ("bad", ~good)):
            yield f"{quality}, shorter", rows & (half == 0)
            yield f"{quality}, longer", rows & (half == 1)


def _authors(outcomes: Outcomes) -> Iterator[tuple[str, Mask]]:
    if len(outcomes.truth.authors) > 1:
        authors = outcomes.truth.corpus.column("author").gather(outcomes.decided.case)
        counts = authors.drop_nulls().value_counts().sort("count", "author", descending=[True, False])
        for name in counts["author"].head(_MOST_AUTHORS):
            yield name, authors.eq_missing(name).to_numpy()


def _distribution(outcomes: Outcomes) -> Distribution | None:
    truth, scores = outcomes.truth, outcomes.rows["score"].to_numpy()
    if not (rows := outcomes.first & np.isfinite(scores)).any():
        return None
    scores, label = scores[rows], truth.label[outcomes.case[rows]]
    top = next((usual for usual in _USUAL_TOPS if scores.max() <= usual), scores.max())
    edges = np.linspace(min(0, scores.min()), top, _BANDS + 1).round(9)
    if whole := bool(top > 1 and edges[-1] - edges[0] <= _BANDS and (scores % 1 == 0).all()):
        edges = np.arange(min(1, scores.min()), top + 2) - 0.5
    kinds = {"all": scores}
    if truth.passing is not None and (label != NONE).any():
        good = truth.passing[label]
        kinds = {"pass": scores[good & (label != NONE)], "fail": scores[~good & (label != NONE)]}
    counts = {name: np.histogram(its.clip(edges[0], edges[-1]), edges)[0].tolist() for name, its in kinds.items()}
    return Distribution(edges=edges.tolist(), whole=whole, counts=counts)
