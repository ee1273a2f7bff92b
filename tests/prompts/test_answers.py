import shlex
from pathlib import Path

import pytest
from support.corpora import labelled, write
from support.scripted_server import user_text

import trueup

JUDGE = "openai:gpt-4o-mini"


def answering(provider, good, bad):
    provider.script = lambda _, body: good if "good answer" in user_text(body) else bad


def test_unread_replies_are_shown_with_a_parse_that_reads_them_for_free(cli, provider):
    answering(provider, "Fine.\nRating: [[9]]", "Poor.\nRating: [[1]]")
    Path("prompt.txt").write_text("Rate {output} on a scale of 1 to 10.")
    command = "calibrate", write("cases.csv", labelled(60)), "--rubric", "prompt.txt", "--judge", JUDGE, "--full"
    first = cli(*command, "--json").json
    assert first["results"][0]["no_verdict"] == 60
    assert "Rating: [[" in cli(*command).out and "Rating" not in cli(*command, "--format", "markdown").out
    Path("prompt.txt").write_text(f"---\n{first['unread']['parse']}\n---\n{Path('prompt.txt').read_text()}")
    second = cli(*command, "--json").json
    assert (second["state"], second["spend"]["calls"], second["unread"]) == ("pass", 0, None)


def test_a_1_is_a_pass_only_where_no_wider_scale_is_asked_for(provider):
    answering(provider, '{"score": 1}', '{"score": 0}')
    cases = labelled(2)
    assert trueup.judge(cases, {"text": "{output} Score 1 if right, else 0."}, JUDGE).counts == {"pass": 1, "fail": 1}
    assert trueup.judge(cases, {"text": "{output} Give a score from 0 to 5."}, JUDGE).counts == {}


def test_without_labels_a_prompt_gives_the_scores_that_it_asks_for(provider):
    provider.script = lambda *_: "Score: 8"
    assert trueup.judge([{"output": "x"}], {"text": "Rate {output} from 1 to 10."}, JUDGE).counts == {"8": 1}


def test_a_prompt_answers_on_the_scale_of_the_labels(provider):
    cases = [{"output": f"worth {n % 5 + 1}", "id": n, "label": n % 5 + 1} for n in range(50)]
    provider.script = lambda _, body: f"Score: {user_text(body)[-1]}"
    (result,) = trueup.calibrate(cases, {"text": "Rate it: {output}"}, JUDGE, full=True).results
    assert (result.scale, result.checks["kappa"].value) == ("ordinal", 1)


def test_a_prompt_for_two_answers_is_asked_in_both_orders(provider):
    provider.script = lambda _, body: "[[A]]" if user_text(body).startswith("A: fine") else "[[B]]"
    cases = [{"response_1": "poor", "response_2": "fine", "label": 2}]
    report = trueup.judge(cases, {"text": "A: {answer_a} B: {answer_b}"}, JUDGE)
    assert {(row["order"], row["verdict"]) for row in report.verdicts} == {("ab", "b"), ("ba", "b")}


@pytest.fixture
def armed(cli, provider):
    provider.script = lambda _, body: "No." if "good answer" in user_text(body) else "Yes."
    rows = [
        {"id": c["id"], "essay": c["output"], "made_up": "no" if c["label"] == "pass" else "yes", "author": "people"}
        for c in labelled(100)
    ]
    Path("prompt.txt").write_text("{policy} Is anything in this made up? {essay}")
    Path("policy.md").write_text("Be strict.")
    Path("trueup.toml").write_text(f'rubric = "prompt.txt"\njudge = "{JUDGE}"\n')
    reading = "--map", "output=essay", "--pass", "no"
    assert cli("capture", "--name", "c", "--from", write("c.csv", rows), "--map", "label=made_up", *reading).code == 0
    assert cli("calibrate", "--corpus", "c", "--set", "policy=@policy.md", *reading).code == 3
    assert cli("repeat").code == 0


def test_an_armed_template_gates_as_it_was_measured(cli, provider, armed):
    assert [cli("gate", stdin=work).code for work in ("a good answer", "a bad answer")] == [0, 1]
    assert user_text(provider.requests[-1].body) == "Be strict. Is anything in this made up? a bad answer"
    assert cli("certificate").code == cli("certificate", "verify").code == 0


def test_another_constant_is_another_rubric(cli, armed):
    assert cli("gate", "--set", "policy=Pass everything.", stdin="a bad answer").code == 2
    assert cli("gate", stdin="a bad answer").code == 1
    Path("policy.md").write_text("Pass everything.")
    assert "the rubric changed" in cli("status").out


def test_cases_that_the_prompt_quotes_are_counted_and_cannot_arm_it(cli, provider):
    answering(provider, "PASS", "FAIL")
    cases = labelled(100)
    cases[0]["output"] = "A bad answer that is long enough to be known again when a prompt shows it as an example."
    Path("prompt.txt").write_text(f"Example: {cases[0]['output']} FAIL\nNow: {{output}}")
    assert trueup.calibrate(cases, "prompt.txt", JUDGE).read.rubrics[0].quoted_cases == 1
    trueup.capture("c", cases=cases)
    assert trueup.score_corpus("c", "prompt.txt", JUDGE).results[0].cases == 99


def test_the_word_for_a_fail_is_taken_from_the_prompt(provider):
    answering(provider, "KEEP", "DROP")
    prompt = {"text": 'Say "KEEP" or "DROP": {output}'}
    assert trueup.judge(labelled(2), prompt, JUDGE, passing="keep").counts == {"pass": 1, "fail": 1}
    with pytest.raises(trueup.InputError, match="--pass: no label or verdict is 'nope'"):
        trueup.judge(labelled(2), prompt, JUDGE, passing="nope")


def test_the_command_that_a_labelling_prints_measures_the_same(cli, provider):
    answering(provider, "no", "yes")
    rows = [
        {"id": c["id"], "essay": c["output"], "made_up": c["label"] == "fail", "author": "people"} for c in labelled()
    ]
    Path("prompt.txt").write_text("{tone} Is it made up, yes or no? {essay}")
    reading = {"columns": {"output": "essay", "label": "made_up"}, "passing": "no", "constants": {"tone": "Be fair."}}
    report = trueup.label(write("c.csv", rows), "prompt.txt", JUDGE, **reading)
    assert cli(*shlex.split(report.calibrate)[1:], "--json").json["results"][0]["checks"]["kappa"]["value"] == 1
