"""The promises of guided labelling, on simulated judges and on public data."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support.corpora import outcomes_of

from trueup.checks.readiness.measure import readiness
from trueup.domain.settings import Settings
from trueup.features.label.progress import decide
from trueup.stats.design import Design
from trueup.stats.guided import draw
from trueup.stats.kappa import kappa

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
floor = SimpleNamespace(**runpy.run_path(str(BENCHMARKS / "labelling_floor.py")))
world, value = floor.world, floor.value


def test_judges_at_a_floor_seldom_pass_however_often_they_are_looked_at():
    """Alone is the hard case: no dissent points at the errors. The benchmark has enough runs for each judge apart."""
    for rates in floor.AT_A_FLOOR[:3]:
        assert value(*world(np.random.default_rng(1), *rates)[:2]) == pytest.approx(0.4, abs=0.005)
    assert np.mean([floor.share_passed(rates, alone=True, runs=60, most=150) for rates in floor.AT_A_FLOOR]) <= 0.05


def test_every_look_takes_strict_bounds():
    """Sixteen good cases with no false fail are enough for one look, and not for many."""
    truth = np.arange(32) < 16
    assert readiness(outcomes_of(truth, truth), Settings())["false_fail"].state == "pass"
    assert decide(outcomes_of(truth, truth), Settings()).state == "unmeasured"


def test_a_good_judge_is_settled_soon():
    random = np.random.default_rng(2)
    good = world(random, 0.5, 0.03, 0.08)
    assert np.median([floor.first_pass(*good, random) or np.inf for _ in range(3)]) <= 100


def test_a_miss_of_the_target_settles_nothing_until_it_is_sure():
    def state(copies, **options):
        truth, said = np.tile([1] * 10 + [0] * 10, copies), np.tile([1] * 10 + [1] * 5 + [0] * 5, copies)
        return decide(outcomes_of(truth == 1, said == 1), Settings(), **options).state

    assert (state(2), state(2, complete=True), state(40)) == ("unmeasured", "fail", "fail")


@pytest.mark.parametrize(("bad", "false_fails", "misses"), [(0.5, 0.05, 0.08), (0.12, 0.03, 0.2), (0.4, 0.25, 0.3)])
def test_estimates_are_unbiased_and_intervals_cover(bad, false_fails, misses):
    random = np.random.default_rng(3)
    label, verdict, dissent = world(random, bad, false_fails, misses)
    whole, values, covered = value(label, verdict), [], []
    for _ in range(150):
        order, draws = draw(verdict, dissent, random.random(len(label)))
        rows, weight = order[:73], 1 / draws.chances(73)
        assert weight.sum() == pytest.approx(len(label))
        estimate = kappa(label[rows], verdict[rows], floor.DISTANCE, Design(weight))
        values.append(estimate.value)
        covered.append([estimate.bounds()[0] <= whole, whole <= estimate.bounds()[1]])
    assert np.mean(values) == pytest.approx(whole, abs=0.03)
    assert np.mean(covered, 0).min() >= 0.93


def test_the_recorded_chance_is_how_often_a_case_is_drawn():
    random = np.random.default_rng(4)
    _, verdict, dissent = world(random, 0.2, 0.05, 0.1, cases=120)
    counted = np.zeros(120)
    for _ in range(1500):
        order, draws = draw(verdict, dissent, random.random(120))
        counted[order[:45]] += 1 / draws.chances(45)
    assert counted / 1500 == pytest.approx(np.ones(120), abs=0.17)


def test_the_rarer_verdict_and_dissent_are_favoured():
    verdict, dissent = np.repeat([1, 0, 1], [800, 100, 100]), np.repeat([0, 0, 0.5], [800, 100, 100])
    order, _ = draw(verdict, dissent, np.random.default_rng(5).random(1000))
    common, rare, disputed = np.histogram(order[:100], [0, 800, 900, 1000])[0] / [800, 100, 100]
    assert rare > 2 * common
    assert disputed > 2 * common


def test_half_the_labels_reach_the_error_of_uniform_sampling(data):
    benchmark = runpy.run_path(str(BENCHMARKS / "guided_labelling.py"))
    lined = benchmark["lined_up"](data / "saq/items.jsonl", data / "saq/verdicts.csv.gz", {"variant": "full"})
    table = benchmark["saving"](lined, runs=200, intervals=20).filter(labels=100)
    assert table["saving"].median() >= 2
    assert table["covered"].mean() >= 0.9
