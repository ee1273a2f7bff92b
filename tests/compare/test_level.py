"""Two equal rubrics are called different in at most 5% of comparisons, and unequal ones are told apart."""

import numpy as np
import pytest

from trueup.features.compare.by_fixture import described, in_rounds, next_depth
from trueup.features.compare.fixtures import Fixture
from trueup.stats.estimate import ALPHA
from trueup.stats.kappa import plain_distance
from trueup.stats.paired import kappa_change
from trueup.stats.trials import gain

STEADY, SHAKY, RANDOM = (1, 0, 0), (0.85, 0.15, 0), (0.4, 0.3, 0.3)


def deepened(random, odds, expected=()):
    arms, depth = ([], []), 3
    while depth:
        for answers, chances in zip(arms, odds, strict=True):
            answers += random.choice(list("xyz"), depth - len(answers), p=chances).tolist()
        depth = next_depth(*arms, 3)
    return in_rounds(described(Fixture(expected=expected), *arms), 3)


def called_different(pairs, runs, expected=()):
    random = np.random.default_rng(0)
    return np.mean([gain([deepened(random, odds, expected) for odds in pairs]).p <= ALPHA for _ in range(runs)])


@pytest.mark.parametrize("expected", [(), ("x",)])
def test_a_rubric_against_itself_with_deepening(expected):
    assert called_different([(odds, odds) for odds in (STEADY, SHAKY, RANDOM, RANDOM)], 400, expected) <= ALPHA


def test_pinning_three_random_fixtures_is_detected():
    assert called_different([(RANDOM, STEADY)] * 3 + [(STEADY, STEADY)] * 3, 50) >= 0.9


@pytest.mark.parametrize(("n", "prevalence"), [(30, 0.5), (200, 0.85)])
def test_a_rubric_against_itself_with_labels(n, prevalence):
    random, different = np.random.default_rng(0), []
    for _ in range(300):
        labels, hardness = random.random(n) < prevalence, random.beta(0.5, 2.5, n)
        old, new = ((labels ^ (random.random(n) < hardness)).astype(int) for _ in range(2))
        low, high = kappa_change(labels.astype(int), old, new, plain_distance(2)).bounds(ALPHA / 2)
        different.append(low > 0 or high < 0)
    assert np.mean(different) <= ALPHA
