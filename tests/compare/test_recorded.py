from pathlib import Path

import pytest

import trueup
from trueup.features.compare.api import compare

TRIALS = Path(__file__).with_name("trials.csv")


def recorded(arms, cases=None, **options):
    """`arms` goes from a fixture to its old and new trials, a letter each. A dot is no verdict."""
    rows = [
        {"id": name, "variant": variant, "trial": trial, "verdict": letter.strip(".")}
        for name, both in arms.items()
        for variant, letters in zip(("v1", "v2"), both, strict=True)
        for trial, letter in enumerate(letters, 1)
    ]
    return compare(cases, verdicts=rows, old="v1", new="v2", **options)


def test_sixty_published_trials(cli):
    ran = cli("compare", "--verdicts", TRIALS, "--old", "baseline", "--new", "Tightened", "--json")
    fixtures = ran.json["fixtures"]
    assert {name: result["outcome"] for name, result in fixtures.items()} == {
        **dict.fromkeys(("F1", "F1b", "F2", "F3", "F5", "F6"), "identical"),
        **dict.fromkeys(("F3b", "F4"), "variance_reduced"),
        "F4b": "stable_disagreement",
    }
    assert [name for name, result in fixtures.items() if result["under_sampled"]] == ["F6"]
    assert (fixtures["F3b"]["old"]["distinct"], fixtures["F3b"]["new"]["distinct"]) == (3, 1)
    assert (ran.code, ran.json["direction"]) == (0, "no_detectable_difference")
    text = cli("report").out
    assert text.index("Variance") < text.index("Stable disagreements") < text.index("Rate shifts")
    assert "no detectable difference" in text and "negative_control" in text and "boundary" in text


@pytest.mark.parametrize(
    ("old", "new", "code", "direction"), [("empty", "full", 0, "better"), ("full", "empty", 1, "worse")]
)
def test_a_full_rubric_beats_an_empty_one(cli, data, old, new, code, direction):
    files = data / "saq/items.jsonl", "--verdicts", data / "saq/verdicts.csv.gz", "--where", "judge=gpt-4o"
    ran = cli("compare", *files, "--old", old, "--new", new, "--json")
    labelled = ran.json["labelled"]
    assert (ran.code, ran.json["direction"]) == (code, direction)
    assert labelled["kappa"]["new" if new == "full" else "old"] == pytest.approx(0.9074, abs=1e-4)
    assert sorted((len(labelled["fixed"]), len(labelled["broken"]))) == [18, 63]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("xxx", "xyz", "variance_increased"),
        ("xxxxxxx", "xxxxxxy", "variance_increased"),
        ("xyxy", "xyzx", "unstable"),
        ("xxxxy", "yyyyy", "stable_disagreement"),
        ("xxxy", "yyyy", "variance_reduced"),
        ("xxx.", "xxxx", "identical"),
        ("xxx", "...", "no_verdict"),
    ],
)
def test_outcomes(old, new, outcome):
    assert recorded({"f": (old, new)}).fixtures["f"].outcome == outcome


@pytest.mark.parametrize("control", [("xxy", "xxx"), ("xxx", "xxy"), ("xxx", "yyy"), ("x", "y")])
def test_a_control_that_moves_in_either_arm_fails(control):
    report = recorded({"c": control}, [{"id": "c", "role": "Negative control"}])
    assert (report.fixtures["c"].outcome, report.exit_code) == ("control_moved", 1)


def test_a_miss_is_flagged_though_the_arms_agree():
    cases = [
        {"id": "a", "expected outcome": "Y", "role": "control"},
        {"id": "b", "expected outcome": "y or X", "role": "boundary"},
        {"id": "c", "expected outcome": "hard to say", "role": "ambiguous boundary"},
    ]
    report = recorded(dict.fromkeys("abc", ("xxx", "xxx")), cases)
    assert [result.missed_expected for result in report.fixtures.values()] == [["old", "new"], [], []]
    assert report.notes == ["The expected outcome is not a class, so it was not checked, for: c."]
    assert "missed by both" in trueup.format_report(report, "markdown")


def test_direction_follows_variance_unless_the_steady_class_is_the_wrong_one():
    arms = dict.fromkeys("abcd", ("xyzxyxx", "yyyyyyy"))
    assert recorded(arms).direction == "better"
    assert recorded({name: both[::-1] for name, both in arms.items()}).exit_code == 1
    assert recorded(arms, [{"id": name, "expected": "x"} for name in arms]).direction == "worse"


def test_one_fixed_case_in_a_sample_is_no_gain():
    labels = {f"c{n}": "xy"[n % 2] for n in range(20)}
    arms = {name: (label * 3, label * 3) for name, label in labels.items()} | {"c0": ("yyy", "xxx")}
    report = recorded(arms, [{"id": name, "label": label} for name, label in labels.items()])
    assert (report.direction, report.labelled.fixed) == ("no_detectable_difference", ["c0"])


def test_one_trial_gives_no_direction():
    report = recorded(dict.fromkeys("abcdefgh", ("x", "y")))
    assert (report.direction, report.exit_code) == (None, 3)


def test_an_arm_cannot_win_by_giving_no_verdict():
    report = recorded(dict.fromkeys("abcdef", ("xyzxyzx", "xxxx...")))
    assert (report.direction, report.exit_code) == (None, 3)
    assert "18 of the new rubric's 42 answers" in report.next


def test_a_pair_whose_winner_follows_the_order_is_a_class_of_its_own():
    rows = [
        {"id": "p", "label": "a", "variant": variant, "trial": trial, "order": order, "verdict": verdict}
        for variant, verdicts in (("v1", "ab"), ("v2", "aa"))
        for trial in (1, 2, 3)
        for order, verdict in zip(("ab", "ba"), verdicts, strict=True)
    ]
    report = compare(rows, old="v1", new="v2")
    assert (report.fixtures["p"].old.classes, report.labelled.fixed) == ({"(depends on order)": 3}, ["p"])


def findings(*classes):
    return {"findings": [{"autofix_class": name, "severity": "P1"} for name in classes]}


def test_iteration_folders(cli, save):
    save("eval/fixtures/F3b-orphan/fixture.json", {"role": "boundary", "expected": "gated_auto"})
    save("eval/fixtures/F3b-orphan/diff.patch", "+def orphan")
    for name, reply in {
        "1/F3b-old_skill-trial-1": findings("manual"),
        "1/F3b-old_skill-trial-2": findings(),
        "2/F3b-old_skill-trial-1": findings("safe_auto", "manual"),
        "10/F3b-old_skill-trial-1": '{"findings": [',
        **{f"2/F3b-with_skill-trial-{n}": findings("gated_auto") for n in (1, 2, 3)},
    }.items():
        save(f"eval/iteration-{name}/outputs/findings.json", reply)
    field = "--field", "findings[0].autofix_class", "--json"
    result = cli("compare", "eval", *field).json["fixtures"]["F3b-orphan"]
    assert result["old"]["trials"] == ["manual", "(none)", "safe_auto", None]
    assert (result["outcome"], result["missed_expected"]) == ("variance_reduced", ["old"])
    for only in (("eval/iteration-2",), ("eval", "--where", "iteration=2")):
        assert cli("compare", "--verdicts", *only, *field).json["fixtures"]["F3b-orphan"]["old"]["trials"] == [
            "safe_auto"
        ]
    assert "--field 'findings[0].autofix_class'" in cli("compare", "eval").err


@pytest.mark.parametrize(
    ("table", "arguments", "cause"),
    [
        ("id,variant,verdict\na,v1,x\na,v2,x", "--old v1 --new v3", "no variant 'v3'. It has: v1, v2"),
        ("id,variant,verdict\na,v1,x\na,v2,x", "--old v1", "--new must name a variant"),
        ("id,verdict\na,x", "--old v1 --new v2", "no 'variant' column"),
        ("id,variant,judge,verdict\na,v1,j,x\na,v2,k,x", "--old v1 --new v2", "--where judge=NAME"),
        ("id,variant,role,verdict\na,v1,negativ control,x\na,v2,,x", "--old v1 --new v2", "row 2: role"),
        ("id,variant,role,verdict\na,v1,negative control (must hold),x\na,v2,,x", "--old v1 --new v2", "is not a role"),
        ("id,variant,verdict\na,v1,x\na,v2,x", "--old v1 --new v2 --field kind", "no 'reply' column"),
        ("id,variant,verdict\na,v1,x\na,v2,x", "--old v1 --new v2 --field a[", "write a path"),
        ("id,variant,verdict\na,v1,x\na,v2,x", "--old v1 --new v2 --judge local", "not both"),
    ],
)
def test_bad_input(cli, save, table, arguments, cause):
    ran = cli("compare", "--verdicts", save("trials.csv", table), *arguments.split())
    assert ran.code == 2 and cause in ran.err
    assert not Path(".trueup").exists()


def test_one_trial_is_not_shown_as_stable(cli):
    recorded({"once": ("x", "y")})
    text = cli("report").out
    assert "too few trials" in text and "stable disagreement" not in text.lower()


def test_junit_tells_of_a_missed_expected_class(cli):
    recorded({"both": ("xxx", "xxx")}, [{"id": "both", "expected": "y"}])
    assert "old missed the expected class, new missed the expected class" in cli("report", "--format", "junit").out
