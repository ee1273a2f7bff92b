import pytest
from support.corpora import labelled, right

import trueup


def judged(good, bad, label="label", verdict="verdict", says=None):
    """A judge that fails a quarter of the good work, and catches all the bad."""
    said_good, said_bad = says or (good, bad)
    return [
        {"id": n, "output": "x" * (n % 7 + 1), "author": "people", "trial": trial, label: good if n % 2 else bad}
        | {verdict: said_good if n % 2 and n % 8 != 1 else said_bad}
        for n in range(200)
        for trial in (1, 2)
    ]


def false_fails(rows, **options):
    check = trueup.calibrate(rows, **options).results[0].checks["false_fail"]
    return check.state, check.value


@pytest.mark.parametrize(
    "pair", ["pass fail", "good bad", "Correct Incorrect", "Y N", "👍🏽 👎", "thumbs_up thumbs-down", "right wrong"]
)
def test_a_common_pair_is_pass_and_fail(pair):
    assert false_fails(judged(*pair.split())) == ("fail", 0.25)


@pytest.mark.parametrize("pair", ["WAHR FALSCH", "keep drop", "1 -1", "1 2"])
def test_any_other_pair_must_be_given_its_direction(pair):
    good, bad = pair.split()
    with pytest.raises(trueup.InputError, match="--pass VALUE"):
        trueup.calibrate(judged(good, bad))
    assert false_fails(judged(good, bad), passing=good) == ("fail", 0.25)


def test_declared_classes_stay_classes_and_the_report_says_what_that_leaves_unmeasured():
    report = trueup.calibrate(judged("cat", "dog"), {"classes": ["cat", "dog"]}, verdicts=judged("cat", "dog"))
    assert report.results[0].scale == "classes"
    assert "false fails are not measured" in trueup.format_report(report)


@pytest.mark.parametrize(("pair", "passing"), [("correct incorrect", None), ("WAHR FALSCH", "WAHR")])
def test_a_slip_makes_no_third_class(pair, passing):
    rows = judged(*pair.split())
    rows[0]["label"] = rows[1]["label"] = "corect"
    with pytest.raises(trueup.InputError, match="row 1: label 'corect'"):
        trueup.calibrate(rows, passing=passing)


def test_a_real_third_class_does_not_make_false_fails_go_away():
    rows = [
        row | {"label": "partly", "verdict": "partly"} if row["id"] % 4 == 0 else row for row in judged("good", "bad")
    ]
    assert false_fails(rows) == ("fail", 0.25)


@pytest.mark.parametrize(
    "name", ["hallucinated", "is_toxic", "hasError", "not_ok", "policyViolation", "notSafe", "PIIDetected"]
)
def test_true_under_a_name_that_says_bad_must_be_given_its_direction(name):
    rows, columns = judged(0, 1, name, "judge_said", says=(False, True)), {"label": name, "verdict": "judge_said"}
    with pytest.raises(trueup.InputError, match="--pass 0"):
        trueup.calibrate(rows, columns=columns)
    assert false_fails(rows, columns=columns, passing=0) == ("fail", 0.25)


@pytest.mark.parametrize(
    "name", ["correct", "error_free", "no_hallucination", "pass_fail", "noErrors", "isCorrect", "errorFree", "human"]
)
def test_other_names_need_no_direction(name):
    assert false_fails(judged(1, 0, name), columns={"label": name}) == ("fail", 0.25)


def test_labels_and_verdicts_may_run_opposite_ways():
    rows, columns = judged(1, 0, verdict="flagged", says=(0, 1)), {"verdict": "flagged"}
    with pytest.raises(trueup.InputError, match="--pass verdict=0"):
        trueup.calibrate(rows, columns=columns)
    assert false_fails(rows, columns=columns, passing="verdict=0") == ("fail", 0.25)


def test_a_functions_true_is_a_pass_whichever_way_the_labels_run():
    cases = [case | {"label": int(case["label"] == "fail")} for case in labelled()]
    assert trueup.calibrate(cases, judge=lambda case: right(case) == "pass", passing=0).passed
    inverted = trueup.calibrate(cases, judge=right).results[0].checks["kappa"]
    assert inverted.state == "fail" and "look inverted" in inverted.next


def test_a_passing_value_that_no_label_has_is_an_error():
    with pytest.raises(trueup.InputError, match="--pass: no label or verdict is 'god'"):
        trueup.calibrate(judged("good", "bad"), passing="god")


def test_the_words_of_a_labels_file_are_read_before_its_votes_are_counted():
    votes = [
        {"id": case["id"], "annotator": who, "label": "ja" if case["label"] == "pass" or who == "c" else "nein"}
        for case in labelled()
        for who in "abc"
    ]
    assert trueup.calibrate(labelled(), judge=right, labels=votes, passing="ja").passed
