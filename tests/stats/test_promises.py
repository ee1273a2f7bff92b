"""The promises that docs/statistics.md makes, each held by a seeded simulation of a known truth."""

import numpy as np
import pytest
from support.corpora import outcomes_of

from trueup.checks.readiness.false_fail import false_fail
from trueup.checks.readiness.kappa import kappa as kappa_check
from trueup.checks.readiness.length_bias import length_gap
from trueup.checks.readiness.self_consistency import self_consistency
from trueup.domain.settings import Settings
from trueup.stats.design import Design
from trueup.stats.estimate import ALPHA, REPEATED_LOOKS_ALPHA
from trueup.stats.kappa import kappa, kappa_of, plain_distance, quadratic_distance
from trueup.stats.proportion import proportion

BARS = Settings().bars
PLAIN = plain_distance(2)


@pytest.fixture
def random():
    return np.random.default_rng(2027)


def judged(random, accepted, false_fails, misses):
    return accepted ^ (random.random(len(accepted)) < np.where(accepted, false_fails, misses))


def true_kappa(bad_share, false_fails, misses):
    table = np.array([[1 - misses, misses], [false_fails, 1 - false_fails]]) * [[bad_share], [1 - bad_share]]
    return float(kappa_of(table, PLAIN))


def assert_covers(truth, intervals):
    """Each bound may miss 5% of the time; two standard errors allow for the simulation's own noise."""
    low, high = np.array(intervals).T
    allowed = ALPHA + 2 * np.sqrt(ALPHA * (1 - ALPHA) / len(intervals))
    assert (low > truth).mean() <= allowed
    assert (high < truth).mean() <= allowed


def test_a_judge_at_the_false_fail_floor_passes_in_at_most_one_corpus_in_twenty_at_any_size():
    from scipy.stats import binom

    for accepted in (*range(5, 60, 3), 100):
        labels = np.arange(accepted + 5) < accepted
        passing = [
            errors
            for errors in range(accepted // 10 + 2)
            if false_fail(
                outcomes_of(labels, labels & (np.arange(len(labels)) >= errors)), BARS["false_fail"], ALPHA
            ).state
            == "pass"
        ]
        assert binom.pmf(passing, accepted, 0.20).sum() <= 0.05


@pytest.mark.parametrize(
    ("size", "bad_share", "false_fails", "misses"),
    [(30, 0.5, 0.3, 0.3), (40, 0.5, 0.0, 0.6), (60, 0.15, 0.05, 0.605), (100, 0.06, 0.0, 0.74), (60, 0.9, 0.0, 0.232)],
)
def test_a_judge_at_the_kappa_floor_rarely_passes(random, size, bad_share, false_fails, misses):
    assert 0.39 < true_kappa(bad_share, false_fails, misses) <= 0.405
    passes = 0
    for _ in range(400):
        accepted = random.random(size) >= bad_share
        estimate = kappa(accepted * 1, judged(random, accepted, false_fails, misses) * 1, PLAIN)
        passes += bool(estimate and estimate.value >= 0.6 and estimate.bounds()[0] >= 0.4)
    assert passes / 400 <= 0.05


def test_a_judge_at_the_consistency_floor_rarely_passes(random):
    accepted = np.arange(30) < 15
    repeats = [outcomes_of(accepted, accepted, accepted ^ (random.random(30) < 0.2)) for _ in range(300)]
    assert np.mean([self_consistency(o, BARS["self_consistency"], ALPHA).state == "pass" for o in repeats]) <= 0.05


def test_a_good_judge_passes_in_four_corpora_of_sixty_in_five(random):
    passes = 0
    for _ in range(300):
        accepted = random.random(60) < 0.5
        outcomes = outcomes_of(accepted, judged(random, accepted, 0.03, 0.12))
        checks = kappa_check(outcomes, BARS["kappa"], ALPHA), false_fail(outcomes, BARS["false_fail"], ALPHA)
        passes += all(check.state == "pass" for check in checks)
    assert passes / 300 >= 0.8


def passes_false_fail(errors, alpha):
    rate = proportion(errors)
    return rate.value <= 0.1 and rate.bounds(alpha)[1] <= 0.2


def test_looking_again_and_again_under_the_stricter_level_keeps_the_promise(random):
    runs = random.random((1000, 100)) < 0.2
    looks = range(15, 101, 5)
    rates = {
        alpha: np.mean([any(passes_false_fail(run[:n], alpha) for n in looks) for run in runs])
        for alpha in (ALPHA, REPEATED_LOOKS_ALPHA)
    }
    assert rates[REPEATED_LOOKS_ALPHA] <= 0.05 < rates[ALPHA]


def test_picking_the_best_of_five_under_a_fifth_of_the_level_keeps_the_promise(random):
    panels = random.random((1000, 5, 30)) < 0.2
    rates = {
        a: np.mean([any(passes_false_fail(judge, a) for judge in panel) for panel in panels]) for a in (0.05, 0.01)
    }
    assert rates[0.01] <= 0.05 < rates[0.05]


@pytest.mark.parametrize(
    ("groups", "size", "rate", "likeness"),
    [(10, 20, 0.2, 0.3), (10, 20, 0.2, 0.99), (20, 5, 0.2, 0.5), (15, 10, 0.03, 0.9), (40, 3, 0.1, 0.5)],
)
def test_a_share_is_covered_when_errors_come_in_clusters(random, groups, size, rate, likeness):
    spread, intervals = (1 - likeness) / likeness, []
    for _ in range(1000):
        cluster = np.repeat(np.arange(groups), random.poisson(size - 1, groups) + 1)
        errors = random.random(len(cluster)) < random.beta(rate * spread, (1 - rate) * spread, groups)[cluster]
        intervals.append(proportion(errors, Design(np.ones(len(cluster)), cluster)).bounds())
    assert_covers(rate, intervals)


@pytest.mark.parametrize(("heavy_rate", "light_rate"), [(0.02, 0.4), (0.2, 0.0), (0.01, 0.01)])
def test_a_share_is_covered_under_unequal_weights(random, heavy_rate, light_rate):
    weight = np.repeat([10.0, 1.0], 25)
    rates = np.repeat([heavy_rate, light_rate], 25)
    intervals = [proportion(random.random(50) < rates, Design(weight)).bounds() for _ in range(1000)]
    assert_covers(np.average(rates, weights=weight), intervals)


@pytest.mark.parametrize(("false_fails", "misses", "weight"), [(0.03, 0.12, 1), (0.005, 0.005, 1), (0.1, 0.2, 9)])
def test_kappa_is_covered(random, false_fails, misses, weight):
    intervals = []
    for _ in range(300):
        accepted = random.random(60) < 0.5
        verdicts = judged(random, accepted, false_fails, misses)
        intervals.append(kappa(accepted * 1, verdicts * 1, PLAIN, Design(np.where(accepted, weight, 1.0))).bounds())
    assert_covers(true_kappa(1 / (1 + weight), false_fails, misses), intervals)


def test_kappa_is_covered_when_errors_come_in_clusters(random):
    cluster, intervals = np.repeat(np.arange(15), 10), []
    for _ in range(300):
        accepted, rate = random.random(150) < 0.5, random.beta(0.3, 1.7, 15)[cluster]
        verdicts = judged(random, accepted, rate, rate)
        intervals.append(kappa(accepted * 1, verdicts * 1, PLAIN, Design(np.ones(150), cluster)).bounds())
    assert_covers(true_kappa(0.5, 0.15, 0.15), intervals)


def test_weighted_kappa_is_covered(random):
    cells = np.exp(-1.5 * abs(np.subtract.outer(range(4), range(4)))) * [[1], [3], [4], [2]]
    distance = quadratic_distance(np.arange(4.0))
    samples = (np.divmod(random.choice(16, 60, p=cells.ravel() / cells.sum()), 4) for _ in range(200))
    assert_covers(float(kappa_of(cells, distance)), [kappa(*sample, distance).bounds() for sample in samples])


def test_the_larger_length_gap_covers_zero_when_there_is_none(random):
    intervals = []
    for _ in range(200):
        accepted = random.random(120) < 0.5
        outputs = ["x" * n for n in random.integers(1, 99, 120)]
        intervals.append(length_gap(outcomes_of(accepted, judged(random, accepted, 0.3, 0.3), output=outputs)).bounds())
    assert_covers(0, intervals)


def test_fewer_than_ten_groups_are_topics_and_ten_are_clusters():
    accepted = np.arange(200) % 2 == 0

    def upper(**columns):
        return false_fail(outcomes_of(accepted, accepted, **columns), BARS["false_fail"], ALPHA).high

    assert upper(group=np.arange(200) // 25) == upper() < 0.05
    assert upper(group=np.arange(200) // 20) > 0.2
