import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.contingency_tables import mcnemar

from trueup.stats.design import Design
from trueup.stats.kappa import plain_distance, quadratic_distance
from trueup.stats.paired import kappa_change, rate_change

BINARY = plain_distance(2)


def test_the_change_is_the_difference_of_two_weighted_kappas():
    random = np.random.default_rng(1)
    labels, weight = random.integers(5, size=200), random.uniform(1, 9, 200)
    old, new = (np.clip(labels + random.integers(-reach, reach + 1, 200), 0, 4) for reach in (2, 1))
    before, after = (cohen_kappa_score(labels, v, weights="quadratic", sample_weight=weight) for v in (old, new))
    change = kappa_change(labels, old, new, quadratic_distance(np.arange(5.0)), Design(weight))
    assert change.value == pytest.approx(after - before)
    assert 0 < change.bounds(0.01)[0] < change.bounds(0.05)[0] < change.value


@pytest.mark.parametrize(("up", "down"), [(0, 0), (4, 0), (6, 0), (7, 2), (12, 2), (30, 20), (40, 20)])
def test_a_share_rises_when_mcnemar_says_so(up, down):
    old = np.array([False] * up + [True] * down + [True] * 50)
    new = np.array([True] * up + [False] * down + [True] * 50)
    assert (rate_change(old, new).bounds(0.025)[0] > 0) == (mcnemar([[50, up], [down, 0]]).pvalue < 0.05)


def test_no_change_seen_is_not_certainty():
    labels = np.arange(40) % 2
    low, high = kappa_change(labels, labels, labels, BINARY).bounds()
    assert low < -0.1 and high > 0.1
    assert rate_change(labels > 0, labels > 0).bounds()[1] == pytest.approx(1 - 0.05 ** (1 / 40), abs=0.005)


def test_nothing_is_said_without_two_labels_or_any_row():
    same = np.zeros(9, dtype=int)
    assert kappa_change(same, same, same, BINARY) is None
    assert rate_change(same[:0] > 0, same[:0] > 0) is None


def test_fine_scores_get_an_interval_as_wide_as_their_sampling_error():
    def change(seed):
        random = np.random.default_rng(seed)
        labels = random.integers(100, size=3000)
        old, new = (np.clip(labels + random.integers(-reach, reach, 3000), 0, 99) for reach in (30, 25))
        return kappa_change(labels, old, new, quadratic_distance(np.arange(100.0)))

    low, high = change(0).bounds()
    assert (high - low) / 2 / 1.645 == pytest.approx(np.std([change(seed).value for seed in range(100)]), rel=0.25)


def sample(random, n, prevalence, errors, group, weighted):
    """Labels, and the chance of an error, are shared within a group. Failing cases may be sampled more often."""
    cluster = np.arange(n) // group
    labels = (random.random(n // group) < (0.5 if weighted else prevalence))[cluster]
    weight = np.where(labels, prevalence, 1 - prevalence) if weighted else np.ones(n)
    old, new = (labels ^ (random.random(n // group) < error)[cluster] for error in errors)
    return labels.astype(int), old.astype(int), new.astype(int), Design(weight, cluster if group > 1 else None)


def true_kappa(prevalence, error):
    passes = prevalence * (1 - error) + (1 - prevalence) * error
    return 1 - error / (prevalence * (1 - passes) + (1 - prevalence) * passes)


@pytest.mark.parametrize(
    ("n", "prevalence", "errors", "group", "weighted"),
    [
        (40, 0.5, (0.2, 0.05), 1, False),
        (150, 0.9, (0.1, 0.1), 1, False),
        (120, 0.9, (0.2, 0.1), 1, True),
        (240, 0.6, (0.2, 0.1), 8, False),
    ],
)
def test_each_bound_covers_the_truth(n, prevalence, errors, group, weighted):
    random, runs = np.random.default_rng(0), 200
    truths = true_kappa(prevalence, errors[1]) - true_kappa(prevalence, errors[0]), errors[1] - errors[0]
    misses = np.zeros((2, 2))
    for _ in range(runs):
        labels, old, new, design = sample(random, n, prevalence, errors, group, weighted)
        changes = kappa_change(labels, old, new, BINARY, design), rate_change(old != labels, new != labels, design)
        for place, (change, truth) in enumerate(zip(changes, truths, strict=True)):
            low, high = change.bounds()
            misses[place] += low > truth, high < truth
    assert (misses / runs).max() <= 0.05 + 0.025  # The margin is the simulation's own error.


def test_a_change_in_kappa_is_bounded_by_the_way_from_chance_to_perfect():
    labels = np.arange(40) % 2
    blind = np.zeros(40, int)
    assert kappa_change(labels, blind, labels, BINARY).bounds() == (pytest.approx(0.78, abs=0.02), 1)
    assert kappa_change(labels, labels, blind, BINARY).bounds() == (-1, pytest.approx(-0.78, abs=0.02))
    assert kappa_change(labels, 1 - labels, labels, BINARY).bounds()[1] == 2
