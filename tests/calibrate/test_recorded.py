import json
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score
from support.corpora import labelled, recorded, write

import trueup

SIX = ["decided_rows", "kappa", "false_fail", "self_consistency", "length_bias", "self_preference"]


def only(cases, verdicts, **options):
    (result,) = trueup.calibrate(cases, verdicts=verdicts, **options).results
    return result


def states(result):
    return {name: check.state for name, check in result.checks.items()}


def test_a_good_judge_is_ready_and_the_json_keeps_its_contract(cli):
    cases = labelled(200)
    files = write("cases.csv", cases), "--verdicts", write("v.csv", recorded(cases, wrong={"c1", "c2", "c4"}))
    ran = cli("calibrate", *files, "--json")
    report, (result,) = ran.json, ran.json["results"]
    assert (ran.code, report["schema"], report["state"], report["spend"]["calls"]) == (0, 1, "pass", 0)
    assert list(result["checks"]) == SIX
    assert result["checks"]["kappa"]["value"] == pytest.approx(0.97)
    assert result["checks"]["false_fail"] | {"low": 0, "high": 0} == {
        **{"state": "pass", "value": 0.01, "low": 0, "high": 0, "n": 100},
        **{"bar": 0.1, "floor": 0.2, "next": None, "note": None},
    }
    assert result["figures"]["false_pass"] == 0.02
    assert cli("report", "--json").json == report == cli("report", report["run"][:6], "--json").json
    assert "READY" in cli("report").out


def test_meeting_the_target_without_clearing_the_floor_says_how_many_labels_would():
    cases = labelled(40)
    check = only(cases, recorded(cases, wrong={"c1", "c3"})).checks["false_fail"]
    assert (check.state, check.value) == ("unmeasured", 0.1)
    more = int(check.next.removeprefix("label about ").removesuffix(" more accepted cases"))
    cases = labelled(2 * (20 + more + 10))
    wrong = {f"c{2 * n + 1}" for n in range((20 + more + 10) // 10)}
    assert 20 <= more <= 45
    assert only(cases, recorded(cases, wrong=wrong)).checks["false_fail"].state == "pass"


@pytest.mark.parametrize(
    ("cases", "verdicts", "code"),
    [
        (labelled(), [{"id": c["id"], "verdict": "pass"} for c in labelled()], 1),
        (labelled()[1::2], recorded(labelled()[1::2]), 3),
        (labelled(20), recorded(labelled(20)), 3),
        ([{"id": c["id"], "output": "x"} for c in labelled()], recorded(labelled()), 3),
        (labelled(), [{"id": "other", "verdict": "pass"}], 2),
        (labelled(), [{"id": c["id"], "verdict": ""} for c in labelled()], 1),
        (labelled(), [{"id": c["id"], "verdict": "great"} for c in labelled()], 2),
        (labelled(), recorded(labelled(), trials=(1, 1)), 2),
    ],
    ids=["always pass", "one class", "few", "no labels", "no match", "no verdicts", "other words", "repeated"],
)
def test_what_proves_nothing_never_exits_0(cli, cases, verdicts, code):
    ran = cli("calibrate", write("cases.csv", cases), "--verdicts", write("v.csv", verdicts))
    assert ran.code == code
    assert (ran.out == "" and ran.err.count("\n") == 1) if code == 2 else "NOT " in ran.out


def test_too_few_rows_leave_every_check_unmeasured_and_unknown():
    cases = labelled(28)
    result = only(cases, recorded(cases))
    assert set(states(result).values()) == {"unmeasured"}
    assert result.checks["kappa"].value is None
    assert result.checks["decided_rows"].next == "label at least 2 more cases"


def test_missing_verdicts_are_left_out_and_too_many_fail():
    cases = labelled()
    for missing, state in ((5, "pass"), (6, "fail")):
        verdicts = [row | {"verdict": ""} if n < missing else row for n, row in enumerate(recorded(cases, [1]))]
        result = only(cases, verdicts)
        assert (result.no_verdict, result.checks["kappa"].value) == (missing, 1)
        assert (result.checks["decided_rows"].state, result.checks["decided_rows"].value) == (state, 100 - missing)


def test_unmatched_verdicts_are_counted():
    report = trueup.calibrate(labelled(60), verdicts=recorded(labelled(70), [1]))
    assert report.unmatched_verdicts == 10
    assert "'c60'" in report.notes[0]


def test_verdicts_may_stand_beside_the_cases_and_split_by_stage():
    cases = [case | {"stage": "plan" if n < 60 else "Review "} for n, case in enumerate(labelled(120))]
    rows = [case | row for case, row in zip(cases * 2, recorded(cases, wrong={"c61"}), strict=True)]
    results = trueup.calibrate(rows).results
    assert [(r.stage, r.cases, r.checks["false_fail"].value) for r in results] == [
        ("plan", 60, 0),
        ("Review", 60, 1 / 30),
    ]


def test_weights_keep_figures_true_to_the_population_and_prevalence_is_blamed():
    cases = [case | {"weight": 50 if case["label"] == "pass" else 1} for case in labelled(200)]
    result = only(cases, recorded(cases, wrong={f"c{n}" for n in range(10)}))
    verdicts = [row["verdict"] for row in recorded(cases, [1], {f"c{n}" for n in range(10)})]
    expected = cohen_kappa_score([c["label"] for c in cases], verdicts, sample_weight=[c["weight"] for c in cases])
    assert result.checks["kappa"].value == pytest.approx(expected)
    assert result.figures["prevalence"] == pytest.approx(1 / 51)
    assert "Prevalence alone" in result.checks["kappa"].note


def test_length_is_compared_within_each_label():
    # Good work is the longer here, and a judge that is always right has no bias.
    cases = [
        case | {"output": "x" * (n + (500 if case["label"] == "pass" else 1))} for n, case in enumerate(labelled(400))
    ]
    assert only(cases, recorded(cases)).checks["length_bias"].value == 0
    fooled = only(cases, recorded(cases, wrong={f"c{n}" for n in range(300, 400, 2)})).checks["length_bias"]
    assert (fooled.state, fooled.value) == ("fail", 0.5)


class TestSelfPreference:
    cases = tuple(case | {"author": "gpt-4o" if n < 200 else "llama-3"} for n, case in enumerate(labelled(400)))
    own_bad_work = frozenset(f"c{n}" for n in range(0, 120, 2))

    def check(self, verdicts, cases=cases):
        return trueup.calibrate(cases, verdicts=verdicts).results[0].checks["self_preference"]

    def test_leniency_that_other_judges_lack_fails(self):
        own = recorded(self.cases, wrong=self.own_bad_work, judge="gpt-5")
        check = self.check(own + recorded(self.cases, judge="claude"))
        assert (check.state, round(check.value, 2)) == ("fail", 0.3)

    def test_a_gap_that_every_judge_shows_passes(self):
        verdicts = [
            row for name in ("gpt-5", "claude") for row in recorded(self.cases, wrong=self.own_bad_work, judge=name)
        ]
        assert (self.check(verdicts).state, self.check(verdicts).value) == ("pass", 0)

    @pytest.mark.parametrize("nobody", ["N/A", "NA", "Unknown", "None", "-"])
    def test_a_blank_is_no_author_of_another_family(self, nobody):
        first, *cases = labelled(author="gpt-4o")
        verdicts = recorded(labelled(), judge="gpt-5")
        assert self.check(verdicts, [first | {"author": nobody}, *cases]).state == "unmeasured"

    def test_one_family_alone_is_unmeasured_until_waived_and_a_second_author_ends_that(self, cli):
        cases, verdicts = labelled(author="gpt-4o"), recorded(labelled(), judge="gpt-5")
        assert self.check(verdicts, cases).state == "unmeasured"
        assert self.check(verdicts + recorded(cases, judge="claude"), cases).state == "pass"
        Path("trueup.toml").write_text('[waive]\nself_preference = "We run one model."')
        assert trueup.calibrate(cases, verdicts=verdicts).exit_code == 0
        assert "waived: We run one model" in cli("report").out
        assert self.check(verdicts, [cases[0] | {"author": "gpt-4o-mini"}, *cases[1:]]).state == "unmeasured"


@pytest.mark.parametrize(
    ("column", "values", "weights"), [("verdict", ["bug", "task", "idea"], None), ("score", [0, 1, 2, 3], "quadratic")]
)
def test_classes_and_scores(column, values, weights):
    labels = [values[n % len(values)] for n in range(120)]
    given = [values[(n + (n % 7 == 0)) % len(values)] for n in range(120)]
    rows = [{"output": "x" * n, "label": a, column: b} for n, (a, b) in enumerate(zip(labels, given, strict=True))]
    (result,) = trueup.calibrate(rows).results
    assert result.checks["kappa"].value == pytest.approx(cohen_kappa_score(labels, given, weights=weights))
    assert "false_fail" not in result.checks


@pytest.mark.parametrize(("words", "stray"), [(("pass", "fail"), "maybe"), (("1", "0"), "2")])
def test_a_stray_label_is_never_a_third_class(words, stray):
    rows = [{"label": words[n % 2], "verdict": words[n % 2]} for n in range(40)] + [
        {"label": stray, "verdict": words[0]}
    ]
    with pytest.raises(trueup.InputError, match=f"row 41: label '{stray}'"):
        trueup.calibrate(rows)


def test_judges_are_ranked_on_common_cases():
    cases = labelled(200)
    thorough = recorded(cases, wrong={f"c{n}" for n in range(100, 140)}, judge="thorough")
    brief = recorded(cases[:100], wrong={"c1"}, judge="brief")
    first, second = trueup.calibrate(cases, verdicts=thorough + brief).results
    assert first.checks["kappa"].value < second.checks["kappa"].value
    assert (first.rank, second.rank, first.figures["common_cases"]) == (1, 2, 100)


def test_errors_lists_disagreements_with_the_reason(cli):
    cases = labelled(60)
    trueup.calibrate(cases, verdicts=recorded(cases, wrong={"c3"}, reason="Too curt."))
    (error,) = cli("report", "--errors", "--json").json["errors"]
    assert (error["id"], error["label"], error["verdict"], error["reason"]) == ("c3", "pass", "fail", "Too curt.")
    assert "good answer 3" in cli("report", "--errors").out


def test_an_option_that_fits_no_table_is_an_error(cli):
    files = write("cases.csv", labelled()), "--verdicts", write("v.csv", recorded(labelled()))
    assert "no table has a column 'jugde'" in cli("calibrate", *files, "--where", "jugde=x").err
    assert "no table has a column 'human'" in cli("calibrate", *files, "--map", "label=human").err
    assert not Path(".trueup").exists()


def test_json_holds_null_and_never_nan(cli):
    ran = cli("calibrate", write("a.csv", [{"label": "pass", "verdict": "pass"}] * 40), "--json")
    result = json.loads(ran.out, parse_constant=pytest.fail)["results"][0]
    assert result["checks"]["kappa"]["value"] is result["figures"]["false_pass"] is None


def test_recorded_verdicts_import_nothing_that_makes_calls():
    write("cases.jsonl", [case | {"verdict": case["label"]} for case in labelled()])
    code = "import sys, trueup; trueup.calibrate('cases.jsonl'); print(*sys.modules)"
    imported = set(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split())
    assert b"scipy.special" in imported
    assert not imported & {b"trueup.runner", b"trueup.backends"}
