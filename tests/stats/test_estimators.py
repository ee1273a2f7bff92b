"""The estimators against scikit-learn and statsmodels."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from trueup.stats.design import Design
from trueup.stats.estimate import combination
from trueup.stats.kappa import kappa, plain_distance, quadratic_distance
from trueup.stats.proportion import proportion

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
rows = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.floats(0.1, 20)), min_size=2, max_size=60)


@seeded
@given(st.integers(1, 500), st.floats(0, 1), st.sampled_from([0.05, 0.01, 0.001]))
def test_plain_bounds_are_clopper_pearson(n, share, alpha):
    hits = round(n * share)
    expected = proportion_confint(hits, n, 2 * alpha, method="beta")
    assert proportion(np.arange(n) < hits).bounds(alpha) == pytest.approx(expected, abs=1e-9)


@seeded
@given(rows)
def test_a_weighted_share_is_the_weighted_mean(sample):
    values, _, weights = map(np.array, zip(*sample, strict=True))
    share = proportion(values > 1, Design(weights))
    assert share.value == pytest.approx(DescrStatsW((values > 1) * 1.0, weights).mean)
    assert 0 <= share.bounds()[0] <= share.value <= share.bounds()[1] <= 1


@seeded
@given(rows, st.booleans())
def test_kappa_equals_scikit_learn(sample, ordinal):
    labels, verdicts, weights = map(np.array, zip(*sample, strict=True))
    assume(len(set(labels)) > 1)
    distance = quadratic_distance(np.arange(4.0)) if ordinal else plain_distance(4)
    kind = "quadratic" if ordinal else None
    expected = cohen_kappa_score(labels, verdicts, labels=range(4), weights=kind, sample_weight=weights)
    estimate = kappa(labels, verdicts, distance, Design(weights))
    assert estimate.value == pytest.approx(expected, abs=1e-9)
    assert -1.0001 <= estimate.bounds()[0] <= estimate.value <= estimate.bounds()[1] <= 1


def test_the_size_of_weights_does_not_narrow_an_interval():
    hits = np.arange(40) < 3
    assert proportion(hits, Design(np.full(40, 250.0))).bounds() == pytest.approx(proportion(hits).bounds())


def test_copies_within_a_cluster_add_no_evidence():
    hits = np.arange(40) < 6
    copied = proportion(np.repeat(hits, 10), Design(np.ones(400), np.repeat(np.arange(40), 10)))
    assert copied.bounds() == pytest.approx(proportion(hits).bounds(), abs=0.01)


def test_a_difference_keeps_each_sides_skew():
    none, few = proportion(np.zeros(20, bool)), proportion(np.arange(20) < 2)
    gap = combination([(1, few), (-1, none)])
    assert gap.value == pytest.approx(0.1)
    assert gap.bounds()[1] == pytest.approx(few.bounds()[1])
    assert gap.bounds()[0] == pytest.approx(0.1 - np.hypot(0.1 - few.bounds()[0], none.bounds()[1]))


def test_nothing_is_estimated_from_nothing():
    assert proportion(np.array([], bool)) is None
    assert kappa(np.zeros(9, int), np.zeros(9, int), plain_distance(2)) is None
