import runpy
from pathlib import Path

import numpy as np
import pytest
from support.corpora import labelled, outcomes_of, recorded, write

import trueup
from trueup.checks.outcomes import Subject
from trueup.domain.settings import Settings
from trueup.features.calibrate.ballots import Voter
from trueup.features.calibrate.cheapest import cheapest, halves

CASES = labelled(400)


def wrong_on(remainder):
    """A sixth of each label, which no other remainder shares."""
    return {case["id"] for n, case in enumerate(CASES) if n // 2 % 6 == remainder}


def verdicts(usd=(0.001, 0.002, 0.03), names=("one", "two", "dear")):
    errors = wrong_on(0), wrong_on(1), ()
    return [
        row
        for name, wrong, price in zip(names, errors, usd, strict=True)
        for row in recorded(CASES, wrong=wrong, judge=name, usd=price)
    ]


def test_two_weak_judges_before_a_dear_one_are_named_and_run_as_reported():
    report = trueup.calibrate(CASES, verdicts=verdicts())
    (found,) = report.cheapest
    choice = found.choice
    assert (choice.judge, found.choosing_cases, found.confirming_cases) == ("cascade:one,two,dear", 200, 200)
    assert (choice.checks["kappa"].value, choice.checks["decided_rows"].value) == (1, 200)
    assert choice.escalated == pytest.approx(1 / 3, abs=0.06)
    assert choice.usd_per_1000 == pytest.approx(3 + 30 * choice.escalated)
    assert "cascade:one,two,dear" in trueup.format_report(trueup.report())

    for name in ("one", "two", "dear"):
        write(f"{name}.csv", [row for row in verdicts() if row["judge"] == name])
    live = trueup.calibrate(CASES, judge="cascade:replay:one.csv,replay:two.csv,replay:dear.csv", full=True)
    assert live.passed and live.results[0].figures["agreement"] == 1


def test_a_single_judge_is_named_when_a_cascade_would_cost_more():
    (found,) = trueup.calibrate(CASES, verdicts=verdicts(usd=(0.01, 0.015, 0.03))).cheapest
    assert (found.choice.judge, found.choice.usd_per_1000) == ("dear", pytest.approx(30))


def test_prices_come_from_the_column_then_the_settings_then_the_list_and_else_are_unknown():
    Path("trueup.toml").write_text('[judges.two]\nspec = "cmd:two"\nprice = {call = 0.00001}\n')
    rows = verdicts(usd=(None, None, None), names=("gpt-4o-mini", "two", "gpt-4o"))
    rows += recorded(CASES, judge="home-made", usd=None) + recorded(CASES, judge="o1", usd=0.5)
    report = trueup.calibrate(CASES, verdicts=rows)
    prices = {result.judge: result.figures.get("estimated_usd_per_1000") for result in report.results}
    assert (prices["two"], prices["home-made"], prices["o1"]) == (pytest.approx(0.01), None, None)
    assert prices["gpt-4o"] == pytest.approx(prices["gpt-4o-mini"] * 2.5 / 0.15)
    (found,) = report.cheapest
    assert (found.choice.judge, found.unpriced) == ("cascade:two,gpt-4o-mini,gpt-4o", ["home-made"])
    no_text = [{"id": case["id"], "label": case["label"]} for case in CASES]
    assert trueup.calibrate(no_text, verdicts=rows).cheapest[0].unpriced == ["gpt-4o-mini", "gpt-4o", "home-made"]
    assert trueup.calibrate(CASES, verdicts=verdicts(usd=(None, None, 0.03), names="xyz")).cheapest == []


def test_what_is_good_only_on_the_choosing_half_is_not_named():
    accepted = np.arange(400) % 2 == 1
    choosing, _ = halves(outcomes_of(accepted, accepted).truth, 0)
    said = accepted & choosing
    outcomes = outcomes_of(accepted, said, said, author=["people"] * 400, output=["x" * (n % 7) for n in range(400)])
    found = cheapest([Voter(Subject(None, "lucky", None), outcomes, np.ones(800))], [outcomes], Settings())
    assert (found.shortlisted, found.choice) == (1, None)


def test_a_group_stays_in_one_half():
    accepted, group = np.arange(300) % 2 == 1, np.arange(300) // 10
    choosing, confirming = halves(outcomes_of(accepted, accepted, group=group).truth, 0)
    assert set(group[choosing]).isdisjoint(group[confirming])
    assert (choosing.sum(), confirming.sum()) == (150, 150)


def test_on_school_answers_a_cascade_stays_near_the_best_judge(data):
    measure = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "cascade.py"))["measure"]
    small = ["claude-3.5-haiku", "gemini-1.5-flash", "gemini-1.5-flash-8b", "gpt-4o-mini", "llama-3.1-8b"]
    means = measure(data / "saq" / "items.jsonl", data / "saq" / "verdicts.csv.gz", small, 20)
    chosen = means.filter(pair="chosen")
    assert len(chosen) == 3 and chosen["kappa lost"].max() <= 0.05 and chosen["sent"].max() <= 0.15
