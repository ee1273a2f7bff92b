import asyncio
import sys
from pathlib import Path

import numpy as np
import pytest
from support.corpora import labelled, recorded, right, write

import trueup

JUDGE = """
def judge(case):
    print("chatter")
    return {"reason": "Because.", "verdict": "pass" if "good" in case["output"] else "fail"}
"""


@pytest.fixture
def function():
    Path("mine.py").write_text(JUDGE)
    return "python:mine:judge"


def test_a_clear_pass_stops_early_and_a_rerun_is_free(cli, function):
    command = "calibrate", write("cases.csv", labelled(1000)), "--judge", function, "--json"
    first, again = cli(*command), cli(*command).json
    (result,) = first.json["results"]
    assert (first.code, result["partial"]) == (0, True)
    assert 80 <= first.json["spend"]["calls"] < 300
    assert (again["spend"]["calls"], again["spend"]["reused"]) == (0, first.json["spend"]["calls"])
    assert again["results"] == first.json["results"]
    assert "reused" in cli("report").out
    assert cli(*command, "--fresh").json["spend"] == first.json["spend"]


def test_a_failed_check_skips_the_repeat():
    report = trueup.calibrate(labelled(1000), judge=lambda case: "pass")
    assert (report.exit_code, report.spend.calls) == (1, 40)
    assert report.results[0].checks["self_consistency"].next == "not run: a check has already failed"


@pytest.mark.parametrize(("trials", "code"), [(1, 3), (3, 0)])
def test_a_full_run_makes_one_call_a_case_and_trial(trials, code):
    report = trueup.calibrate(labelled(70), judge=right, trials=trials, full=True)
    assert (report.spend.calls, report.exit_code, report.results[0].partial) == (70 * trials, code, False)


def test_unlabelled_cases_cost_nothing(cli, function):
    ran = cli("calibrate", write("cases.csv", [{"output": "a"}, {"output": "b"}]), "--judge", function)
    assert (ran.code, trueup.report().spend.calls) == (3, 0)
    assert "No case has a label" in ran.out
    assert "No case has a label" in cli("calibrate", "cases.csv", "--judge", function, "--dry-run").out


def test_only_what_was_edited_is_asked_again(function):
    cases, options = labelled(40), {"judge": function, "trials": 1, "full": True}
    trueup.calibrate(cases, **options)
    cases[0]["output"] += "!"
    cases[1]["label"] = "fail"
    assert trueup.calibrate(cases, **options).spend.calls == 1
    Path("mine.py").write_text(JUDGE.replace('"good"', '"bad"'))
    edited = trueup.calibrate(cases, **options)
    assert (edited.spend.calls, edited.state) == (40, "fail")


def test_a_changed_threshold_costs_nothing():
    Path("mine.py").write_text("def judge(case): return 8 if 'good' in case['output'] else 5")
    reports = [
        trueup.calibrate(
            labelled(40), {"text": "Rate it.", "parse": {"threshold": threshold}}, "python:mine:judge", full=True
        )
        for threshold in (4, 7)
    ]
    assert [(r.spend.calls, r.results[0].checks["kappa"].value) for r in reports] == [(80, 0), (0, 1)]


def test_a_judge_at_the_floor_is_not_passed_by_stopping_early():
    cases, passes = labelled(400), 0
    for seed in range(20):
        wrong = {f"c{n}" for n in range(1, 400, 2) if np.random.default_rng([seed, n]).random() < 0.2}
        passes += trueup.calibrate(cases, judge=f"replay:{write('v.csv', recorded(cases, wrong=wrong))}").passed
    assert passes == 0


def test_only_the_first_live_judge_decides_the_exit_code():
    def lenient(case):
        return "pass"

    assert trueup.calibrate(labelled(), judge=[right, lenient]).exit_code == 0
    report = trueup.calibrate(labelled(), judge=[lenient, right])
    assert (report.exit_code, [result.rank for result in report.results]) == (1, [2, 1])


def test_pairs_are_judged_in_both_orders():
    pairs = [
        {"output_a": a + "!" * (n % 3), "output_b": b + "!" * (n % 5), "label": "a" if a == "fine" else "B"}
        for n, (a, b) in enumerate([("fine", "poor"), ("poor", "fine")] * 30)
    ]
    fair = trueup.calibrate(pairs, judge=lambda case: "A" if "fine" in case["output_a"] else "B", author="x", full=True)
    first_shown = trueup.calibrate(pairs, {"text": "Which is better?"}, lambda case: "a", full=True).results[0]
    assert (fair.exit_code, fair.spend.calls) == (0, 240)
    assert (first_shown.checks["position_bias"].value, first_shown.figures["chose_first"]) == (0, 1)
    assert "false_fail" not in first_shown.checks


def test_a_replay_with_one_trial_leaves_the_repeat_unmeasured():
    cases = labelled()
    report = trueup.calibrate(cases, judge=f"replay:{write('v.csv', recorded(cases, [1]))}", full=True)
    assert (report.exit_code, report.spend.calls, report.results[0].no_verdict) == (3, 100, 0)


def test_an_earlier_run_by_another_family_settles_self_preference():
    cases = labelled(author="gpt-4o")
    own, other = (f"replay:{write(f'{name}.csv', recorded(cases, judge=name))}" for name in ("gpt-5", "claude"))
    assert [trueup.calibrate(cases, judge=judge).exit_code for judge in (own, other, own)] == [3, 0, 0]


def test_a_rubric_edited_after_its_errors_were_shown_is_called_optimistic():
    def notes(text, cases):
        return trueup.calibrate(cases, {"text": text}, lambda case: "pass").results[0].notes

    assert notes("Good?", labelled()) == []
    trueup.errors()
    assert notes("Good?", labelled()) == []
    assert "optimistic" in notes("Really good?", [case | {"id": "new" + case["id"]} for case in labelled()])[0]
    assert notes("Really good?", labelled(200)[100:]) == []


def test_it_works_inside_a_running_event_loop_and_with_an_async_judge():
    async def judge(case):
        await asyncio.sleep(0)
        return right(case) == "pass"

    async def notebook_cell():
        return trueup.calibrate(labelled(), judge=judge)

    assert asyncio.run(notebook_cell()).passed


def test_a_judge_that_raises_gives_no_verdict_and_is_asked_again(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-very-secret")
    Path("mine.py").write_text("import os\ndef judge(case): raise ValueError(os.environ['MY_API_KEY'])")
    for _ in range(2):
        report = trueup.calibrate(labelled(), judge="python:mine:judge")
        assert (report.exit_code, report.spend.calls, report.results[0].causes) == (1, 40, {"error": 40})
    assert trueup.errors().errors[0].reason == "ValueError: $MY_API_KEY"


def test_a_command_reads_the_case_on_its_input_and_its_script_is_part_of_it():
    Path("judge.sh").write_text("echo x >> calls.log; grep -q good && echo pass || echo fail")
    cases = [{"id": 1, "output": "good $(touch pwned); `touch pwned`"}, {"id": 2, "output": "bad"}]
    spec = "cmd:sh judge.sh calls.log"
    assert [row["verdict"] for row in trueup.judge(cases, judge=spec).verdicts] == ["pass", "fail"]
    assert trueup.judge(cases, judge=spec).spend.calls == 0
    Path("judge.sh").write_text("echo pass; echo broken >&2; exit 3")
    assert {(row["verdict"], row["reason"]) for row in trueup.judge(cases, judge=spec).verdicts} == {
        (None, "exit code 3: broken")
    }
    assert not Path("pwned").exists()


def test_a_command_that_hangs_is_ended():
    Path("trueup.toml").write_text(
        f"[judges.slow]\nspec = \"cmd:{sys.executable} -c 'import time; time.sleep(99)'\"\ntimeout = 0.2"
    )
    assert trueup.judge(labelled(1), judge="slow").verdicts[0]["reason"] == "no reply within 0.2 seconds"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "openai:MODEL"),
        (["--judge", "opnai:gpt-4o"], "Did you mean 'openai'"),
        (["--judge", "openai:gpt-4o"], "needs a rubric"),
        (["--judge", "python:absent:judge"], "cannot be loaded"),
        (["--judge", "cmd:no-such-program"], "there is no program"),
        (["--judge", "cmd:true", "--budget", "1"], "price of 'cmd:true' is unknown"),
        (["--judge", "cmd:true", "--budget", "-1"], "the budget must be"),
        (["--judge", "cmd:true", "--trials", "0"], "trials must be"),
        (["--judge", "cmd:true", "--verdicts", "cases.csv"], "not both"),
        (["--judge", "cmd:true", "--rubric", "absent.md"], "absent.md: cannot be read"),
    ],
)
def test_bad_usage_exits_2_with_its_cause(cli, arguments, message):
    ran = cli("calibrate", write("cases.csv", labelled()), *arguments)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_judge_writes_a_table_that_calibrate_reads_and_spares_other_files(cli, function):
    cases = write("cases.csv", labelled())
    assert cli("judge", cases, "--judge", function, "--trials", 2, "--out", "verdicts.csv").code == 0
    assert cli("calibrate", cases, "--verdicts", "verdicts.csv").code == 0
    for precious in (cases, write("labels.csv", labelled())):
        assert cli("judge", cases, "--judge", function, "--out", precious).code == 2
        assert "label" in precious.read_text()


def test_init_writes_a_project_that_runs_and_overwrites_nothing(cli):
    assert cli("init").code == 0
    assert (
        cli("calibrate", "cases.jsonl", "--judge", "openai:gpt-4o-mini", "--dry-run", "--json").json["estimates"][0][
            "calls"
        ]
        >= 240
    )
    Path("rubric.md").write_text("Mine.")
    assert "Kept rubric.md" in cli("init").out
    assert Path("rubric.md").read_text() == "Mine."


def test_the_demo_prints_what_it_measures(cli):
    Path("mine.py").write_text("def judge(case): return 'pass'")
    ran = cli("demo", "--judge", "python:mine:judge")
    assert ran.code == 0
    assert "let 62 bad answers through and sent 0 good ones back" in ran.out
