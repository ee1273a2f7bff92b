import json
from pathlib import Path

import pytest

import trueup


def counts(result):
    return result["checks"]["decided_rows"]["value"], result["no_verdict"], result["figures"]["agreement"]


@pytest.mark.parametrize(
    ("arguments", "no_verdict"),
    [
        (["inspect.eval", "--labels", "labels.csv"], 2),
        (["inspect.eval", "--labels", "label-studio.json"], 2),
        (["labels.csv", "--verdicts", "inspect.json.gz"], 2),
        (["promptfoo.json", "--labels", "labels.csv", "--where", "variant=strict"], 2),
        (["deepeval.json", "--labels", "label-studio.json", "--where", "variant=strict [geval]"], 2),
        (["openai-batch.jsonl", "--labels", "labels.csv"], 3),
        (["labels.csv", "--verdicts", "openai-batch.jsonl"], 2),
    ],
)
def test_calibrate(cli, arguments, no_verdict):
    ran = cli("calibrate", *arguments, "--json")
    [result] = ran.json["results"]
    assert (ran.code, counts(result)) == (1, (4, no_verdict, 0.75)), "so many missing verdicts fail a check"


def test_a_live_judge_sees_the_exports_work_and_nothing_of_its_verdicts():
    seen = []
    report = trueup.calibrate(
        "inspect.eval", judge=lambda case: seen.append(case) or "pass", labels="labels.csv", trials=1, full=True
    )
    assert report.results[0].figures["agreement"] == pytest.approx(4 / 6, abs=1e-3)
    assert {name for case in seen for name in case} <= {"id", "input", "output", "references"}


def test_a_batchs_own_form_of_reply_is_read_by_the_rubric(cli):
    text = Path("openai-batch.jsonl").read_text().replace("verdict", "mark").replace("PASS", "Fine")
    Path("own.jsonl").write_text(text)
    ran = cli("calibrate", "own.jsonl", "--labels", "labels.csv")
    assert ran.code == 2 and "`parse:`" in ran.err
    Path("rubric.md").write_text("---\nparse: {path: mark}\n---\nIs it right?")
    ran = cli("calibrate", "own.jsonl", "--labels", "labels.csv", "--rubric", "rubric.md", "--json")
    assert counts(ran.json["results"][0])[0] == 3


def test_compare_two_metrics_of_one_file(cli):
    ran = cli("compare", "promptfoo.json", "--labels", "labels.csv", "--old", "strict", "--new", "lenient", "--json")
    assert ran.json["labelled"]["fixed"] == ["q4"]


@pytest.mark.parametrize("cases", [["--labels", "labels.csv"], ["labels.csv"]])
def test_compare_two_files(cli, cases):
    Path("after.jsonl").write_text(Path("openai-batch.jsonl").read_text().replace("PASS", "FAIL"))
    ran = cli("compare", *cases, "--old", "openai-batch.jsonl", "--new", "after.jsonl", "--json")
    assert ran.json["labelled"]["broken"] == ["q2"]


def test_two_runs_on_other_work_are_not_compared(cli):
    Path("after.json").write_text(Path("promptfoo.json").read_text().replace("Saturn", "Jupiter"))
    ran = cli("compare", "--old", "promptfoo.json", "--new", "after.json", "--where", "variant=strict")
    assert ran.code == 2 and "hold different outputs for 'q3'" in ran.err


def test_attempts_are_settled_by_labels_and_never_by_the_tools_judge(cli):
    def imported(*arguments):
        report = cli("attempts", "import", *arguments, "--stage", "quiz", "--json").json
        return report["added"], report["settled"]

    assert imported("promptfoo.json") == (6, 0)
    assert imported("promptfoo.json", "--labels", "labels.csv") == (0, 6)
    assert imported("inspect.eval", "--labels", "labels.csv") == (6, 6), "another run has the same ids"
    assert imported("deepeval-chats.json") == (3, 0)
    assert imported("label-studio.json") == (6, 4)
    assert imported("openai-batch.jsonl") == (4, 0)


def test_one_table_of_people_and_judges_with_nested_fields(cli):
    rows = [("r1", "model", 1), ("r2", "model", 1), ("r3", "model", 0), ("r1", "app", 1), ("r2", "app", 0)]
    lines = (json.dumps({"run_id": run, "score": score, "feedback_source": {"type": by}}) for run, by, score in rows)
    Path("feedback.jsonl").write_text("\n".join(lines))
    arguments = ["calibrate", "feedback.jsonl", "--labels", "feedback.jsonl", "--json"]
    arguments += ["--map", "id=run_id", "--map", "labels.label=score"]
    arguments += ["--where", "feedback_source.type=model", "--where", "labels.feedback_source.type=app"]
    assert counts(cli(*arguments).json["results"][0]) == (2, 0, 0.5)
    ran = cli(*arguments, "--where", "verdicts.run_id=r1")
    assert ran.code == 2 and "verdicts.run_id" in ran.err


@pytest.mark.parametrize("command", [["calibrate"], ["attempts", "import"]])
def test_a_stray_label_is_placed_in_the_labels_file(cli, command):
    Path("typo.csv").write_text("id,annotator,label\nq1,a,pass\nq1,b,pas\nq2,a,fail\n")
    ran = cli(*command, "inspect.eval", "--labels", "typo.csv")
    assert ran.code == 2 and "typo.csv, row 3: label 'pas'" in ran.err


def test_labels_that_are_all_empty_leave_the_judge_unmeasured(cli):
    Path("blank.csv").write_text("id,label\nq1,\nq2,\n")
    assert cli("calibrate", "inspect.eval", "--labels", "blank.csv").code == 3


def test_an_exports_verdicts_are_not_joined_to_other_work(cli):
    Path("cases.csv").write_text("id,output,label\nq1, Paris ,pass\nq3,Jupiter,pass\n")
    ran = cli("calibrate", "cases.csv", "--verdicts", "inspect.eval")
    assert ran.code == 2 and "sample 3: 'q3' has another output in cases.csv" in ran.err
    ran = cli("compare", "cases.csv", "--verdicts", "promptfoo.json", "--old", "strict", "--new", "lenient")
    assert ran.code == 2 and "'q3' has another output in cases.csv" in ran.err


@pytest.mark.parametrize("files", [("results.json", "--labels", "own.csv"), ("own.csv", "--verdicts", "results.json")])
def test_labels_counted_from_one_are_not_joined_to_tests_counted_from_zero(cli, files):
    document = json.loads(Path("promptfoo.json").read_text())
    for result in document["results"]["results"]:
        result["vars"].pop("id", None)
        result["testCase"] |= {"description": None, "metadata": {}}
    Path("results.json").write_text(json.dumps(document))
    for first, code in ((0, 1), (1, 2)):
        Path("own.csv").write_text("id,label\n" + "".join(f"{first + n},{n % 2}\n" for n in range(6)))
        ran = cli("calibrate", *files)
        assert ran.code == code and ("counts its tests from 0" in ran.err) == bool(first)
