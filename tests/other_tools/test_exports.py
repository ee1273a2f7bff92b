import gzip
import json
import zipfile
import zlib
from pathlib import Path

import pytest
import zstandard

from trueup.domain.errors import InputError
from trueup.read.options import TableOptions
from trueup.read.table import read_table

# The grader passes two answers, fails two, rambles on one and ends with an error on the last.
GRADED = ["pass", "pass", "fail", "fail", "unreadable", "error"]


def read(name, columns=None, **where):
    return read_table(name, TableOptions.of(columns, where), "cases")


def cells(table, *names):
    return table.frame.select(names).rows()


def answers(table):
    return [row["verdict"] or row["cause"] for row in table.frame.sort("id").iter_rows(named=True)]


def load(name):
    data = Path(name).read_bytes()
    return json.loads(gzip.decompress(data) if name.endswith(".gz") else data)


def saved(document, name="edited.json"):
    Path(name).write_text(json.dumps(document))
    return name


def write_eval(name, log, pack, header="header.json"):
    entries = {f"samples/{sample['id']}_epoch_1.json": sample for sample in log.pop("samples")} | {header: log}
    with zipfile.ZipFile(name, "w") as archive:
        for entry, document in entries.items():
            pack(archive, entry, json.dumps(document).encode())
    return name


def deflated(archive, name, data):
    archive.writestr(name, data, zipfile.ZIP_DEFLATED)


def in_two_frames(archive, name, data):
    archive.writestr(name, zstandard.compress(data[:99]) + zstandard.compress(data[99:]))
    entry = archive.getinfo(name)
    entry.compress_type, entry.file_size, entry.CRC = 93, len(data), zlib.crc32(data)


@pytest.mark.parametrize(
    ("name", "variant", "judge"),
    [
        ("inspect.eval", "model_graded_qa", "openai/grader"),
        ("inspect.json.gz", "model_graded_qa", "openai/grader"),
        ("promptfoo.json", "strict", "openai:chat:grader"),
        ("promptfoo.jsonl", "strict", "openai:chat:grader"),
        ("deepeval.json", "Strict [GEval]", "grader"),
    ],
)
def test_a_broken_judge_is_no_verdict(name, variant, judge):
    table = read(name, variant=variant)
    assert answers(table) == GRADED
    assert table.spellings("judge") == [judge]
    assert ("When does water boil?", 'At "100 °C",\tor so') in cells(table, "input", "output")


def test_the_real_eval_file_is_zstandard():
    assert {entry.compress_type for entry in zipfile.ZipFile("inspect.eval").infolist()} == {93}


@pytest.mark.parametrize("pack", [deflated, in_two_frames])
def test_an_eval_file_reads_as_its_json_form(pack):
    assert read(write_eval("log.eval", load("inspect.json.gz"), pack)).frame.equals(read("inspect.json.gz").frame)


def test_a_killed_inspect_run_is_read_from_its_journal():
    log = load("inspect.json.gz")
    del log["status"]
    table = read(write_eval("log.eval", log, deflated, header="_journal/start.json"))
    assert answers(table) == GRADED
    assert "did not finish" in table.notes[0]


def test_a_damaged_eval_file_is_refused():
    data = bytearray(Path("inspect.eval").read_bytes())
    Path("cut.eval").write_bytes(data[:5000])
    with pytest.raises(InputError, match="cut short"):
        read("cut.eval")
    data[zipfile.ZipFile("inspect.eval").getinfo("samples/q2_epoch_1.json").header_offset + 400] ^= 1
    Path("flipped.eval").write_bytes(data)
    with pytest.raises(InputError, match=r"flipped.eval: its entry samples/q2_epoch_1.json is damaged"):
        read("flipped.eval")


def test_epochs_are_trials_only_where_the_output_is_the_same():
    table = read("inspect-epochs.eval", variant="model_graded_qa")
    assert cells(table, "id", "trial", "group") == [
        ("q1", "1", "q1"),
        ("q1", "2", "q1"),
        ("q2/epoch=1", "1", "q2"),
        ("q2/epoch=2", "1", "q2"),
    ]
    assert table.notes == ("Left out 2 of the samples, where the model under test failed and left no output.",)


@pytest.mark.parametrize(
    ("score", "verdict", "cause"),
    [
        ({"value": "I", "explanation": "Grade not found in model output: hm"}, None, "unreadable"),
        ({"value": 0, "reason": "scoring_failed"}, None, "error"),
        ({"value": float("nan")}, None, "unreadable"),
        ({"value": "P"}, "fail", None),
        ({"value": "N"}, "fail", None),
        ({"value": True}, "pass", None),
        ({"value": 1.0}, "1", None),
    ],
)
def test_inspects_values(score, verdict, cause):
    log = load("inspect.json.gz")
    log["samples"][0]["scores"]["model_graded_qa"] = score
    assert cells(read(saved(log)), "verdict", "cause")[0] == (verdict, cause)


def test_inspects_attachments_chats_and_scores_of_several_parts():
    log = load("inspect.json.gz")
    first = log["samples"][0]
    first["attachments"]["abc"] = "A long question"
    first["input"] = [{"role": "user", "content": [{"type": "text", "text": "attachment://abc"}]}]
    call = {"role": "assistant", "content": "", "tool_calls": [{"id": "1", "function": "look", "arguments": {}}]}
    first["messages"].insert(1, call)
    first["scores"] = {"parts": {"value": {"right": "C", "brief": "I"}}}
    table = read(saved(log), id="q1")
    assert cells(table, "input", "variant", "verdict") == [
        ("user: A long question", "parts/right", "pass"),
        ("user: A long question", "parts/brief", "fail"),
    ]
    assert json.loads(table.frame["messages"][0])[1]["tool_calls"] == [{"name": "look", "arguments": {}}]


def test_a_data_sets_own_label_is_not_taken_for_a_persons():
    log = load("inspect.json.gz")
    log["samples"][0]["metadata"] = {"Label": "true", "files": "notes.txt", "topic": "maps"}
    table = read(saved(log))
    assert "label" not in table and "files" not in table
    assert cells(read("edited.json", {"label": "metadata.label"}), "label", "topic")[0] == ("true", "maps")


def test_a_plain_assertion_does_not_speak_for_promptfoos_judge():
    assert load("promptfoo.json")["results"]["results"][0]["success"] is False
    assert cells(read("promptfoo.json", id="q1"), "variant", "verdict") == [("strict", "pass"), ("lenient", "pass")]


def test_promptfoos_providers_sets_and_tests_without_assertions():
    table = read("promptfoo-providers.json")
    assert sorted(cells(table, "id", "verdict", "cause", "trial")) == [
        ("0/provider=openai:wobbly", None, "not_recorded", "1"),
        ("0/provider=openai:writer", None, "not_recorded", "1"),
        ("1/provider=openai:wobbly", "pass", None, "1"),
        ("1/provider=openai:writer", "pass", None, "1"),
        ("2", "fail", None, "1"),
    ]
    assert "Left out 1 of the results" in table.notes[0]


def test_an_older_promptfoo_that_marks_no_broken_grader():
    results = load("promptfoo.json")["results"]["results"]
    for result in results:
        del result["testIdx"], result["promptIdx"], result["failureReason"]
        for grade in result["gradingResult"]["componentResults"]:
            grade.pop("metadata", None)
    assert answers(read(saved({"results": {"version": 2, "results": results}}), variant="strict")) == GRADED


def test_promptfoos_unnamed_rubrics_must_all_pass():
    run = load("promptfoo.json")
    grades = {r["vars"]["id"]: r["gradingResult"]["componentResults"] for r in run["results"]["results"]}
    grades["q2"][1], grades["q3"][1] = grades["q6"][:2]
    for grade in (grade for three in grades.values() for grade in three):
        grade["assertion"].pop("metric", None)
    assert answers(read(saved(run))) == ["pass", "error", "fail", "fail", "unreadable", "error"]


def test_a_repeat_in_promptfoo_is_a_trial_and_echo_is_no_author():
    run = load("promptfoo-providers.json")
    [once] = [r for r in run["results"]["results"] if r["response"].get("output") == "Saturn"]
    once["provider"] = {"id": "echo"}
    run["results"]["results"] = [once | {"testIdx": 1}, once | {"testIdx": 0}]
    assert cells(read(saved(run)), "id", "trial", "author") == [("0", "1", None), ("0", "2", None)]


def test_deepevals_run_unwrapped_and_without_an_ending():
    Path("20270102_091500").write_text(json.dumps(load("deepeval.json")["testRunData"], indent=2))
    assert read("20270102_091500").frame.equals(read("deepeval.json").frame)


def test_deepevals_conversations():
    table = read("deepeval-chats.json")
    assert answers(table) == ["pass", "fail", "unreadable"]
    assert json.loads(table.frame["messages"][1])[1] == {"role": "assistant", "content": "Saturn"}


def test_label_studios_skips_drafts_ties_and_ground_truth():
    table = read("label-studio.json")
    assert [(label, votes and json.loads(votes)) for label, votes in cells(table, "label", "human_labels")] == [
        (None, None),
        (None, ["Pass", "Fail"]),
        ("Pass", ["Pass", "Pass", "Pass"]),
        ("Fail", ["Pass", "Pass", "Fail"]),
        ("Pass", ["Pass"]),
        ("Pass", ["Pass", "Pass", "Fail"]),
    ]
    assert "verdict" not in table


def test_label_studios_several_questions_and_whole_predictions():
    tasks = load("label-studio.json")
    rating = {"from_name": "Stars", "type": "rating", "value": {"rating": 4}}
    tasks[4]["annotations"][0] |= {"completed_by": {"id": 1}, "result": [*tasks[4]["annotations"][0]["result"], rating]}
    tasks[4]["predictions"] = [{"model_version": "v2", "result": [rating | {"value": {"rating": 5}}]}]
    with pytest.raises(InputError, match="several questions: quality, stars"):
        read(saved(tasks))
    assert cells(read("edited.json", {"label": "stars"}), "label", "judge", "verdict")[4] == ("4", "v2", "5")


def test_a_batchs_failures_and_retries():
    assert sorted(cells(read("openai-batch.jsonl"), "id", "judge", "cause")) == [
        *((name, "grader", None) for name in ("q1", "q2", "q3", "q4")),
        ("q5", "grader", "cut_off"),
        ("q6", "grader", "error"),
        ("q7", "grader", "refused"),
    ]


def test_a_batch_of_the_responses_api():
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"type": "output_text", "text": "pass"}]}]
    bodies = [{"output": output}, {"output": output, "incomplete_details": {"reason": "max_output_tokens"}}]
    lines = [{"custom_id": n, "response": {"status_code": 200, "body": body}} for n, body in enumerate(bodies)]
    Path("file-abc").write_text("\n".join(map(json.dumps, lines)))
    assert cells(read("file-abc"), "reply", "cause") == [("pass", None), (None, "cut_off")]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([{"custom_id": "1", "method": "POST", "url": "/v1/chat/completions", "body": {}}], "the requests of"),
        ({"eval": {"task": "t"}, "samples": [{"id": 1}]}, "sample 1: not as its tool writes it: 'input' is missing"),
        ({"eval": {"task": "t"}}, "holds no output"),
        ({"testRunData": []}, "not as its tool writes it"),
    ],
)
def test_a_file_that_cannot_serve_says_why(document, message):
    with pytest.raises(InputError, match=f"edited.json: .*{message}"):
        read(saved(document))


@pytest.mark.parametrize(
    "document",
    [
        {"eval": "nightly", "results": [{"id": "1", "output": "a", "prompt": "p", "success": True}]},
        {"testCases": [{"id": "1", "output": "a"}]},
        [{"id": "1", "output": "a", "custom_id": "x", "response": "r", "data": {}, "annotations": "none"}],
    ],
)
def test_an_ordinary_table_with_such_names_stays_one(document):
    table = read(saved(document))
    assert (table.tool, cells(table, "id", "output")) == (None, [("1", "a")])
