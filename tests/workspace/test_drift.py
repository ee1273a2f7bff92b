"""Simulated years of `watch`: each day 20 accepted and 10 reworked cases, and some audits."""

import numpy as np
import pytest

from trueup.features.gate import drift

DAYS = 365
AUDIT_PASSES, AUDIT_FAILS = 0.05, 0.2


def error_chances(random, cases, rate, kind):
    """`noisy` errs anywhere, `fixed` always on the same cases, and `torn` tosses a coin on a few."""
    hard = {"noisy": rate, "fixed": 1, "torn": 0.5}[kind]
    return hard * (random.random(cases) < rate / hard)


def verdicts(random, chances, count):
    """Round after round, each in its own order."""
    rounds = random.permuted(np.tile(chances, (count // len(chances) + 1, 1)), axis=1)
    return (random.random(count) < rounds.ravel()[:count]).tolist()


def armed(random, cases, rate, kind):
    """Only a judge that met the bar is watched, so its first verdicts flatter it."""
    while True:
        chances = error_chances(random, cases, rate, kind)
        first = verdicts(random, chances, 2 * cases)
        if np.mean(first[:cases]) <= 0.1:
            return chances, first


def audits(random, rate, count, wrong_chance, right_chance):
    share = rate * wrong_chance / (rate * wrong_chance + (1 - rate) * right_chance)
    return [(wrong, wrong_chance if wrong else right_chance) for wrong in (random.random(count) < share).tolist()]


def caught(random, cases, kind, steady_calls):
    chances, first = armed(random, cases, 0.03, kind)
    risen = chances + (1 - chances) * (0.25 - chances.mean()) / (1 - chances.mean())
    since = verdicts(random, chances, steady_calls) + verdicts(random, risen, 100)
    return drift.on_corpus("false_fail", first, since).decisive


def disarmed_in_a_year(random, cases, rate, kind):
    chances, first = armed(random, cases, rate, kind)
    misses = error_chances(random, cases, 0.12, kind)
    signals = (
        drift.on_corpus("false_fail", first, verdicts(random, chances, 20 * DAYS)),
        drift.on_corpus("false_pass", verdicts(random, misses, 2 * cases), verdicts(random, misses, 10 * DAYS)),
        drift.in_audits("false_fail", 0.1, audits(random, rate, DAYS, AUDIT_FAILS, AUDIT_PASSES), AUDIT_PASSES),
        drift.in_audits("false_pass", 0.25, audits(random, 0.12, DAYS, AUDIT_PASSES, AUDIT_FAILS), AUDIT_PASSES),
    )
    return any(signal.decisive for signal in signals)


@pytest.mark.parametrize(
    ("cases", "kind", "steady_calls"), [(30, "noisy", 0), (50, "fixed", 0), (50, "torn", 200), (30, "noisy", 3000)]
)
def test_a_rise_from_3_to_25_percent_is_caught_within_100_calls(cases, kind, steady_calls):
    random = np.random.default_rng(1)
    assert np.mean([caught(random, cases, kind, steady_calls) for _ in range(150)]) >= 0.9


@pytest.mark.parametrize(("cases", "rate", "kind"), [(30, 0.03, "noisy"), (50, 0.06, "torn")])
def test_a_steady_judge_is_rarely_disarmed_in_a_year(cases, rate, kind):
    random = np.random.default_rng(2)
    assert np.mean([disarmed_in_a_year(random, cases, rate, kind) for _ in range(100)]) <= 0.05


def test_a_slow_slide_does_not_become_the_norm():
    random = np.random.default_rng(3)
    for _ in range(10):
        sliding = random.random(20 * DAYS) < np.linspace(0.03, 0.25, 20 * DAYS)
        assert drift.on_corpus("false_fail", armed(random, 50, 0.03, "noisy")[1], sliding.tolist()).decisive


def test_audits_are_weighted_by_their_chance():
    """At the bar, 31% of the audited accepted work was failed, because fails are drawn more often."""
    random = np.random.default_rng(4)

    def signals(rate):
        drawn = (audits(random, rate, 300, AUDIT_FAILS, AUDIT_PASSES) for _ in range(200))
        return [drift.in_audits("false_fail", 0.1, its, AUDIT_PASSES) for its in drawn]

    at_the_bar = signals(0.1)
    assert np.mean([signal.rate for signal in at_the_bar]) == pytest.approx(0.1, abs=0.005)
    assert np.mean([signal.decisive for signal in at_the_bar]) <= 0.02
    assert np.mean([signal.decisive for signal in signals(0.25)]) >= 0.95
