"""Real judges' verdicts beside human labels, against figures computed with scikit-learn."""

import json
import runpy
from pathlib import Path

import polars as pl
import pytest

import trueup


def to_4_decimals(value):
    return pytest.approx(value, abs=0.000051)


def calibrated(data, name):
    (items,), (verdicts,) = (data / name).glob("items.*"), (data / name).glob("verdicts.*")
    expected = json.loads((data / "expected.json").read_text())[name]
    return trueup.calibrate(items, verdicts=verdicts).results, expected


@pytest.mark.parametrize(("name", "count"), [("saq", 45), ("realmistake", 63), ("d2t", 6), ("nq301", 3)])
def test_pass_fail_figures(data, name, count):
    results, expected = calibrated(data, name)
    assert len(results) == count
    for result in results:
        figures = expected["judges"][result.judge]
        figures = figures.get(result.rubric) if result.rubric else figures
        repeats = figures.get("repeats") if figures else expected["repeats"][result.judge]
        if repeats and not result.causes:
            assert result.checks["self_consistency"].value == to_4_decimals(repeats["trial1_vs_trial2"])
        if figures := figures and figures.get("trial1", figures):
            assert result.checks["kappa"].value == to_4_decimals(figures["kappa"])
            assert result.checks["false_fail"].value == to_4_decimals(figures["false_fail_rate"])
            assert result.figures["false_pass"] == to_4_decimals(figures["false_pass_rate"])
            assert (result.checks["kappa"].n, result.no_verdict) == (figures["n"], figures["no_verdict"])


def test_pairwise_figures(data):
    results, expected = calibrated(data, "llmbar")
    assert len(results) == sum(map(len, expected["judges"].values()))
    for result in results:
        figures = expected["judges"][result.judge][result.rubric]
        assert result.checks["kappa"].value == to_4_decimals(figures["kappa"])
        assert result.no_verdict == figures["no_verdict"]
        if not result.no_verdict:
            assert result.checks["position_bias"].value == to_4_decimals(figures["order_consistency"])
            assert result.figures["chose_first"] == to_4_decimals(figures["first_shown_rate"])


@pytest.mark.parametrize(("name", "variant", "saving"), [("saq", "criteria", 2.7), ("realmistake", "prompt1", 20)])
def test_early_stopping_saves_calls(data, workdir, name, variant, saving):
    """A slice of what benchmarks/early_stopping.py measures."""
    replay = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "early_stopping.py")["replay"]
    pl.read_csv(data / name / "verdicts.csv.gz").filter(variant=variant).write_csv("verdicts.csv")
    saved, changed = replay(next((data / name).glob("items.*")), "verdicts.csv", [0], workdir)
    assert saved >= saving
    assert changed <= 1 / 15
