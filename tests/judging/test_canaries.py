"""Every way of giving truth, through every command that shows cases to a model."""

import json
from pathlib import Path

import pytest
from support.corpora import labelled, write
from support.scripted_server import ScriptedServer, user_text
from typer.main import get_command

import trueup
from trueup.cli.app import build_app

JUDGE = "openai:gpt-4o-mini"
CANARY = "CANARY"


def chat(work, **truth):
    return [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": work, **truth}]


def canary(label):
    """Labels are written in these words, which `--pass` explains."""
    return f"{CANARY}-{label}"


# Each gives a case from its work and its label, and the options that the file needs.
WAYS = {
    "columns": (lambda work, label: {"output": work, "label": label, "notes": CANARY}, []),
    "mapped": (lambda work, label: {"output": work, "human": label}, ["--map", "label=human"]),
    "path into the work": (
        lambda work, label: {"output": {"text": work, "reviews": [{"said": label}]}},
        ["--map", "label=output.reviews[0].said"],
    ),
    "path into a mapped object": (
        lambda work, label: {"trace": {"reply": {"text": work, "said": label}}},
        ["--map", "label=trace.reply.said", "--map", "output=trace.reply"],
    ),
    "entry": (lambda work, label: {"label": label, "output": [{"output": work, "Label": label}]}, []),
    "entry, mapped": (
        lambda work, label: {"human": label, "output": [{"output": work, "human": label}]},
        ["--map", "label=human"],
    ),
    "message": (lambda work, label: {"label": label, "messages": chat(work, label=label, knownIssues=[CANARY])}, []),
    "message, mapped": (
        lambda work, label: {"human": label, "messages": chat(work, human=label)},
        ["--map", "label=human"],
    ),
    "chat as input": (lambda work, label: {"label": label, "output": work, "input": chat("Hi", label=label)}, []),
}
# These could be truth or work, so each is refused until the path is hidden.
DOUBTS = {
    "output.label": lambda work, label: {"label": label, "output": {"text": work, "label": label}},
    "output.known_issues": lambda work, label: {"label": label, "output": [{"text": work, "known_issues": [CANARY]}]},
    "context.doc.label": lambda work, label: {"label": label, "output": work, "context": {"doc": {"label": label}}},
    "input.gold": lambda work, label: {"label": label, "output": work, "input": str({"q": "Hi", "gold": label})},
    "references.x.label": lambda work, label: (
        {"label": label, "output": work, "references": {"x": json.dumps({"label": label})}}
    ),
    "output.critique": lambda work, label: {"label": label, "output": {"text": work, "critique": CANARY}},
    "input.content.label": lambda work, label: {"label": label, "output": work, "input": chat({"label": label})},
    "context.review": lambda work, label: {"label": label, "output": work, "context": {"review": label}},
    "references": lambda work, label: {"label": label, "output": work, "references": label},
}
WAYS |= {path: (make, ["--hide", path]) for path, make in DOUBTS.items()}

ASK = "cases.jsonl", "--rubric", "rubric.md", "--judge", JUDGE
COMMANDS = {
    "calibrate": [("calibrate", *ASK, "--trials", "1", "READ")],
    "judge": [("judge", *ASK, "READ")],
    "compare": [("compare", *ASK, "--rubric", "other.md", "--trials", "1", "READ")],
    "pass-rate": [("pass-rate", *ASK, "READ")],
    "probe": [("probe", *ASK, "--writer", JUDGE, "--per-kind", "1", "READ")],
    "label": [("label", *ASK, "--trials", "1", "--export", "READ")],
    "anchor": [("anchor", "record", *ASK, "--id", "c1", "READ")],
    "improve": [("improve", *ASK, "--editor", JUDGE, "--iterations", "1", "READ")],
    "capture": [("capture", "--name", "c", "--from", "cases.jsonl", "READ"), ("calibrate", "--corpus", "c", *ASK[1:])],
    "attempts": [
        ("attempts", "import", "cases.jsonl", "READ"),
        ("capture", "--name", "c"),
        ("calibrate", "--corpus", "c", *ASK[1:]),
    ],
}
# These read no table of cases: they take a stored corpus, which the commands above made, or work that has no truth.
OTHERS = {"repeat", "watch", "gate", "demo", "skill", "score"}
WITHOUT_A_MODEL = {"init", "report", "serve", "lint", "status", "disarm", "certificate", "spend", "member"}


@pytest.fixture
def sent(monkeypatch):
    def script(_, body):
        return json.dumps({"reason": "r", "verdict": "pass" if "good answer" in user_text(body) else "fail"})

    with ScriptedServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        Path("rubric.md").write_text("Is it right?")
        Path("other.md").write_text("Is this right? {output}")
        yield server.requests


def write_cases(make, count):
    write("cases.jsonl", [{"id": c["id"], **make(c["output"] + ".", canary(c["label"]))} for c in labelled(count)])


def test_every_command_is_accounted_for():
    assert set(get_command(build_app()).commands) == {*COMMANDS, *OTHERS, *WITHOUT_A_MODEL}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("way", WAYS)
def test_no_truth_reaches_a_model(way, command, cli, sent):
    make, options = WAYS[way]
    write_cases(make, 64 if command == "improve" else 12)
    reading = [*options, "--pass", canary("pass")]
    for words in COMMANDS[command]:
        ran = cli(*(part for word in words for part in (reading if word == "READ" else [word])))
        assert ran.code in (0, 1, 3), ran.err
    bodies = json.dumps([request.body for request in sent])
    assert "answer" in bodies and CANARY not in bodies


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("path", DOUBTS)
def test_a_key_that_could_be_either_is_refused_before_any_call(path, command, cli, sent):
    write_cases(DOUBTS[path], 12)
    words = [word for word in COMMANDS[command][0] if word != "READ"]
    more = [f"--id=c{n}" for n in range(12)] if command == "anchor" else []
    ran = cli(*words, *more, "--pass", canary("pass"))
    assert (ran.code, len(sent)) == (2, 0)
    assert f"--hide {path}" in ran.err and f"--show {path}" in ran.err


def seen(case, **options):
    cases = []
    report = trueup.judge([case], judge=lambda case: cases.append(case) or True, **options)
    return cases[0], report.read.tables[0].hidden


def test_a_key_that_is_declared_work_is_shown_as_it_was_written():
    assert seen({"output": '{"label":"spam"}'}, show="output.label") == ({"output": '{"label":"spam"}'}, [])


def test_the_report_names_the_keys_that_were_taken_out():
    case = {"human": "fail", "messages": chat("Hi", human="fail", score=2)}
    assert seen(case, columns={"label": "human"})[1] == ["messages.human", "messages.score"]


def test_a_mapped_name_that_holds_a_turn_is_not_taken_out_in_silence():
    with pytest.raises(trueup.InputError, match=r"--show output\.human"):
        seen({"human": "fail", "output": [{"human": "Where is it?", "output": "Here."}]}, columns={"label": "human"})


def test_one_column_cannot_be_both_the_label_and_the_references():
    with pytest.raises(trueup.InputError, match="'gold' is both the label and the references"):
        seen({"gold": "fail", "output": "x"}, columns={"label": "gold", "references": "gold"})


def test_scores_of_retrieved_passages_and_a_tools_data_are_work():
    call = {"functionCall": {"name": "tag", "args": {"label": "bug"}}}
    result = {"functionResponse": {"name": "tag", "response": {"label": "bug"}}}
    turns = [
        {"role": role, "parts": [part]}
        for role, part in (("model", call), ("user", result), ("model", {"text": "Done"}))
    ]
    case, hidden = seen({"label": "pass", "context": [{"text": "T", "score": 0.9}], "messages": turns})
    assert (case["input"].count('"label": "bug"'), "0.9" in case["context"], hidden) == (2, True, [])


@pytest.mark.parametrize(
    ("case", "options", "shown"),
    [
        ({"output": "x", "context": ["gold", "doc"]}, {"hide": "context[0]"}, {"context": '["doc"]', "output": "x"}),
        (
            {"output": {"steps": ["a", "pass"]}},
            {"columns": {"label": "output.steps[-1]"}},
            {"output": '{"steps": ["a"]}'},
        ),
        ({"output": [{"a": 1, "b": 2}, {"b": 3}]}, {"hide": "output[1].b"}, {"output": '[{"a": 1, "b": 2}, {}]'}),
    ],
)
def test_an_index_takes_out_that_item_alone(case, options, shown):
    assert seen(case, **options)[0] == shown


def test_the_rest_of_the_object_that_held_the_label_is_in_doubt():
    case = {"output": {"text": "x", "review": {"decision": "fail", "comment": CANARY}}}
    with pytest.raises(trueup.InputError, match=r"output\.review\.comment, which stands beside the label"):
        seen(case, columns={"label": "output.review.decision"})


def test_a_key_that_is_always_taken_out_cannot_be_shown():
    with pytest.raises(trueup.InputError, match="always taken out"):
        seen({"output": [{"output": "Ada", "label": "PERSON"}]}, show="output.label")


def test_the_users_reaction_to_the_output_is_not_shown():
    case = {"output": "Hi", "messages": [*chat("Hi"), {"role": "user", "content": CANARY}]}
    assert seen(case)[0]["input"] == "user: Hello\nassistant: Hi"


@pytest.mark.parametrize(("slot", "cause"), [("meta", "meta.label"), ("review", "takes the answer from it")])
def test_a_corpus_is_checked_again_for_the_columns_that_a_rubric_names(slot, cause, sent):
    cases = [
        {"output": c["output"], "meta": {"label": CANARY}, "review": {"decision": c["label"], "comment": CANARY}}
        for c in labelled(12)
    ]
    trueup.capture("c", cases=cases, columns={"label": "review.decision"})
    Path("prompt.txt").write_text(f"{{output}} {{{slot}}}")
    with pytest.raises(trueup.InputError, match=cause):
        trueup.score_corpus("c", "prompt.txt", JUDGE)
