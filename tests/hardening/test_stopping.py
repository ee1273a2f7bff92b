import pytest

from trueup.features.skill.report import Mark, Trial
from trueup.features.skill.scenarios import tier_named
from trueup.features.skill.stopping import SkillScore, skill_stop
from trueup.tuning.loop import is_overfit


def first_stop(tier, *standings, critical=20):
    history = [SkillScore(*standing, critical - standing[1]) for standing in standings]
    stops = ((n - 1, skill_stop(history[:n], tier_named(tier))) for n in range(1, len(history) + 1))
    return next(((iterations, stop) for iterations, stop in stops if stop), None)


@pytest.mark.parametrize(("tier", "calm"), [("low", 2), ("standard", 2), ("high", 3)])
def test_convergence_takes_the_tiers_count_of_quiet_iterations(tier, calm):
    assert first_stop(tier, *[(90, 2, 0)] * 5) == (calm, "converged")


def test_a_gain_of_three_is_quiet_and_more_is_not():
    assert first_stop("standard", (80, 1, 0), (83, 1, 0), (86, 1, 0)) == (2, "converged")
    assert first_stop("standard", (80, 1, 0), (83.5, 1, 0), (86, 1, 0)) is None


def test_a_new_ambiguity_starts_the_count_again():
    history = (50, 0, 0), (50, 1, 0), (50, 2, 1), (50, 2, 0), (50, 2, 0)
    assert first_stop("standard", *history) == (4, "converged")


@pytest.mark.parametrize(("tier", "expected"), [("low", (3, "cap")), ("standard", (5, "cap")), ("high", None)])
def test_each_tier_has_its_cap(tier, expected):
    assert first_stop(tier, *[(5 * n, n, 1) for n in range(12)]) == expected


def test_convergence_on_the_last_allowed_iteration_counts():
    assert first_stop("low", (50, 0, 0), (100, 2, 0), (100, 2, 0), (100, 2, 0)) == (3, "converged")


@pytest.mark.parametrize("tier", ["standard", "high"])
def test_three_iterations_without_a_critical_gain_stall(tier):
    assert first_stop(tier, *[(50, 1, 1)] * 6) == (3, "stalled")


def test_winning_back_a_lost_item_is_no_gain():
    assert first_stop("high", *[(50, 2, 1), (40, 1, 1)] * 4) == (3, "stalled")


@pytest.mark.parametrize(("tier", "iterations"), [("standard", 4), ("high", 5)])
def test_a_skill_with_no_critical_item_left_to_gain_goes_on_to_converge(tier, iterations):
    history = (33, 2, 0), (67, 2, 0), *[(100, 2, 0)] * 5
    assert first_stop(tier, *history, critical=2) == (iterations, "converged")
    assert first_stop(tier, *history, critical=3) == (3, "stalled")


@pytest.mark.parametrize("history", [[(100, 2, 1)] * 9, [(100, 2, 0), (80, 2, 0)] * 9])
def test_meeting_every_critical_item_does_not_make_the_loop_endless(history):
    assert first_stop("high", *history, critical=2)[1] == "stalled"


def test_a_drop_of_fifteen_points_is_overfit():
    assert is_overfit(100 * 0.95, 100 * 0.8)
    assert not is_overfit(95, 80.5)


@pytest.mark.parametrize(
    ("statuses", "claims", "accuracy", "passed"),
    [
        (["met", "met", "partial", "missed"], 0, 62.5, True),
        (["met", "met", "met", "met"], 2, 90, True),
        (["partial", "met", "met", "met"], 0, 87.5, False),
        (["missed", "missed", "missed", "missed"], 1, 0, False),
    ],
)
def test_accuracy_and_the_critical_rule(statuses, claims, accuracy, passed):
    marks = [Mark(item="item", critical=place == 0, status=status) for place, status in enumerate(statuses)]
    trial = Trial(scenario="median", arm="target", marks=marks, false_claims=["untrue"] * claims)
    assert (trial.accuracy, trial.critical) == (accuracy, passed)
