"""Figures, ranks and advice on evidence with holes in it."""

from pathlib import Path

import pytest
from support.corpora import labelled, recorded, write

import trueup

CASES = labelled(100)


def only(cases, verdicts):
    (result,) = trueup.calibrate(cases, verdicts=verdicts).results
    return result


@pytest.mark.parametrize(
    "number",
    [
        lambda case, trial: trial - (case == 0),
        lambda case, trial: 2 * case + trial,
        lambda case, trial: trial + case % 2,
    ],
    ids=["one case from 0", "through the whole file", "half from 2"],
)
def test_cases_that_number_their_trials_differently_all_count(number):
    verdicts = recorded(CASES, [1], wrong={"c1"}) + recorded(CASES, [2])
    renumbered = [row | {"trial": number(int(row["id"][1:]), row["trial"])} for row in verdicts]
    assert only(CASES, renumbered).checks == only(CASES, verdicts).checks


def test_an_early_trial_of_a_few_cases_does_not_hide_the_others():
    assert only(CASES, recorded(CASES[:3], [0]) + recorded(CASES)).checks["kappa"].n == 100


def test_a_repeat_does_not_stand_in_for_a_missing_first_trial():
    assert only(CASES, recorded(CASES)[10:]).checks["kappa"].n == 90


def test_unlabelled_cases_are_no_ground_for_a_rank():
    unlabelled = [case | {"id": f"u{case['id']}"} for case in CASES[:40]]
    good = recorded(CASES[:52] + unlabelled, [1], wrong={"c50"}, judge="good")
    bad = recorded(CASES[49:] + unlabelled, [1], wrong={f"c{n}" for n in range(60, 80)}, judge="bad")
    report = trueup.calibrate(CASES + [case | {"label": ""} for case in unlabelled], verdicts=good + bad)
    assert [result.rank for result in report.results] == [None, None]


def test_skipping_the_hard_cases_earns_no_rank():
    hard = {f"c{n}" for n in range(20)}
    skips = [row | {"verdict": ""} if row["id"] in hard else row for row in recorded(CASES, [1], judge="skips")]
    tries = recorded(CASES, [1], wrong={"c1"}, judge="one") + recorded(CASES, [1], wrong={"c1", "c2"}, judge="two")
    assert [result.rank for result in trueup.calibrate(CASES, verdicts=skips + tries).results] == [None, 1, 2]


def test_no_label_is_asked_for_while_labelled_cases_are_unjudged():
    few = only(CASES, recorded(CASES[:10]))
    assert few.checks["decided_rows"].next == "judge the labelled cases that have no answer (90)"
    assert only(CASES[:28], recorded(CASES[:10])).checks["decided_rows"].next == "label at least 2 more cases"

    verdicts = recorded(CASES[:40], wrong={"c1", "c3"})
    alone, some, plenty = (only(labelled(count), verdicts).checks["false_fail"].next for count in (40, 50, 200))
    more = int(alone.split()[2])
    assert some == f"label about {more - 5} more accepted cases, and judge the 5 labelled already"
    assert plenty == f"judge about {more} more of the accepted cases that are labelled already"


def test_a_run_cut_short_is_not_told_to_be_full(cli):
    Path("trueup.toml").write_text('[judges.paid]\nspec = "python:support.corpora:right"\nprice = {call = 0.01}\n')
    ran = cli("calibrate", write("cases.csv", CASES), "--judge", "paid", "--full", "--budget", "0.1")
    assert ran.code == 4 and "partial" in ran.out
    assert "--full" not in ran.out and "label at least" not in ran.out


def test_mere_classes_show_no_favour_for_length():
    cases = [{"id": n, "output": "x" * (n + 1), "label": ("red", "blue")[n % 2]} for n in range(200)]
    verdicts = [{"id": case["id"], "verdict": case["label"] if case["id"] >= 100 else "red"} for case in cases]
    (result,) = trueup.calibrate(cases, {"classes": ["red", "blue"]}, verdicts=verdicts).results
    assert result.checks["length_bias"].next.startswith("the judge agrees more on longer work")


@pytest.mark.parametrize("mark", [70, 70.2])
def test_finely_graded_scores_stay_on_their_side_of_the_pass_mark(mark):
    Path("rubric.md").write_text(f"---\nscale: [0, 100]\npass_at: {mark}\n---\nScore it.")
    cases = [{"id": n, "label": mark if n < 100 else 30} for n in range(400)]
    scores = [{"id": n, "score": mark - 0.01 * (n < 25) if n < 100 else n / 7} for n in range(399)]
    (result,) = trueup.calibrate(cases, "rubric.md", verdicts=[*scores, {"id": 399, "score": 97}]).results
    assert [result.figures[name] for name in ("prevalence", "false_fail", "false_pass")] == [0.75, 0.25, 1 / 300]
