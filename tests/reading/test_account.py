from pathlib import Path

import pytest
from support.corpora import labelled, recorded, right, write

import trueup


def seen_in(cases, **options):
    seen = []
    report = trueup.judge(cases, judge=lambda case: seen.append(case) or True, concurrency=1, **options)
    return seen[0], report.read.tables[0]


def test_a_report_says_how_its_files_were_read(cli):
    rows = [
        {"id": c["id"], "query": c["input"], "response": c["output"], "human": c["label"] if n else "", "notes": "x"}
        | {"topic": n % 20, "split": "dev" if n < 60 else "test"}
        for n, c in enumerate(labelled())
    ]
    files = write("cases.csv", rows), "--verdicts", write("verdicts.csv", recorded(labelled(60), extra=1))
    options = "--map", "label=human", "--map", "group=topic", "--where", "split=dev"
    cases, verdicts = cli("calibrate", *files, *options, "--json").json["read"]["tables"]
    assert cases["columns"] == {"id": "id", "input": "query", "output": "response", "label": "human", "group": "topic"}
    assert (cases["rows"], cases["unused"], cases["groups"]) == (60, ["notes"], 20)
    assert (cases["labels"], cases["unlabelled"]) == ({"pass": 30, "fail": 29}, 1)
    assert (cases["left_out"], verdicts["unused"]) == (["40 of the rows by --where"], ["extra"])
    assert "query as input" in cli("report").out and "Not used: notes." in cli("report").out


@pytest.mark.parametrize(
    ("case", "shown"),
    [
        ({"question": "Q", "response": "R", "contexts": ["C"]}, {"input": "Q", "context": '["C"]', "output": "R"}),
        ({"question": "Q", "query": "S", "output": "R"}, {"output": "R"}),
        ({"input": "I", "question": "Q", "output": "R"}, {"input": "I", "output": "R"}),
        ({"question": "Q", "answer": "R", "ground_truth": "Not this one."}, {"input": "Q", "output": "R"}),
    ],
)
def test_a_usual_name_is_taken_only_where_one_reading_is_possible(case, shown):
    seen, account = seen_in([case])
    assert seen == shown
    assert len(account.unused) == len(case) - len(shown)


@pytest.mark.parametrize("other", ["response", "gpt_text"])
def test_an_answer_beside_other_prose_may_be_the_right_answer(other):
    with pytest.raises(trueup.InputError, match="no 'output' column"):
        seen_in([{"answer": "Paris", other: "I think Lyon."}])


def test_an_empty_map_leaves_a_column_out():
    seen, account = seen_in([{"question": "Q", "context": "C", "output": "R"}], columns={"input": "", "context": ""})
    assert (seen, account.unused) == ({"output": "R"}, ["question", "context"])


def test_a_column_that_is_merely_named_weight_cannot_make_a_judge_ready():
    cases = [case | {"weight": 0.2 if n % 8 == 1 else 5} for n, case in enumerate(labelled(200))]
    verdicts = recorded(cases, wrong=[case["id"] for case in cases if case["weight"] < 1])

    def false_fail(**options):
        return trueup.calibrate(cases, verdicts=verdicts, **options).results[0].checks["false_fail"]

    assert (false_fail().state, false_fail().note) == ("unmeasured", "Without the weights it is 0.25.")
    assert false_fail(columns={"weight": "weight"}).state == "pass"
    assert (false_fail(columns={"weight": ""}).state, false_fail(columns={"weight": ""}).value) == ("fail", 0.25)
    assert "from 0.2 to 5" in trueup.format_report(trueup.calibrate(cases, verdicts=verdicts))


def test_nor_can_it_arm_one(cli):
    cases = [case | {"weight": 0.2 if n % 8 == 1 else 5} for n, case in enumerate(labelled(200))]
    Path("judge.py").write_text(
        "def grade(case): return 'good' in case['output'] and int(case['input'].split()[1]) % 8 != 1"
    )
    trueup.capture("c", cases=cases)
    trueup.score_corpus("c", judge="python:judge.py:grade")
    assert trueup.repeat().results[0].checks["false_fail"].state == "unmeasured"


NESTED = [
    case | {"label": None, "judgments": [{"by": "a", "decision": case["label"]}, {"by": "b", "decision": "fail"}]}
    for case in labelled()
]


@pytest.mark.parametrize("path", ["judgments[0].decision", "judgments.0.decision", "Judgments[-2]['decision']"])
def test_a_path_reaches_into_lists(path):
    assert trueup.calibrate(NESTED, judge=right, columns={"label": path}, where={"judgments[1].by": "b"}).passed


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("judgments[0].verdict", "judgments[0] has the keys: by, decision"),
        ("judgments[2].decision", "judgments is a list of at most 2"),
        ("judgments.decision", "whose first item is judgments[0]"),
        ("judgements", "Did you mean 'judgments'?"),
    ],
)
def test_a_map_that_finds_nothing_is_an_error_about_that_path(path, cause):
    with pytest.raises(trueup.InputError) as refusal:
        trueup.calibrate(NESTED, columns={"verdict": path})
    assert repr(path) in str(refusal.value) and cause in str(refusal.value)


def test_one_name_cannot_be_mapped_twice(cli):
    ran = cli("calibrate", write("c.csv", labelled(2)), "--map", "label=input", "--map", "label=output")
    assert ran.code == 2 and "--map gives 'label' twice" in ran.err


def test_a_misspelt_name_of_ours_is_not_taken_for_a_slot():
    with pytest.raises(trueup.InputError, match=r"'gruop' is no column of ours.*Did you mean 'group'"):
        trueup.calibrate(labelled(), judge=right, columns={"gruop": "input"})
