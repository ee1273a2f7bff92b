import pytest
from support.scripted_server import ScriptedServer

import trueup

ASKED = {"role": "user", "content": "Hello"}
ANSWERED = {"role": "assistant", "content": "Hi"}
IMAGE = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]}


def causes(cases, monkeypatch, **options):
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        report = trueup.judge(cases, {"text": "Good?"}, "openai:gpt-4o-mini", **options)
    found = [row.get("cause") for row in report.verdicts]
    assert len(server.requests) == found.count(None)
    return found


def test_a_chat_without_a_reply_gets_no_verdict_and_the_rest_are_judged(monkeypatch):
    cases = [{"messages": chat} for chat in ([ASKED, ANSWERED], [ASKED], [], [[]], None)]
    assert causes([case | {"id": n} for n, case in enumerate(cases)], monkeypatch) == [None, *["no_reply"] * 4]


def test_a_case_with_nothing_at_the_path_of_its_work_is_not_judged_as_empty(monkeypatch):
    cases = [{"id": n, "said": said} for n, said in enumerate([{"text": "Hi"}, {"text": None}, {"other": "Hi"}])]
    assert causes(cases, monkeypatch, columns={"output": "said.text"}) == [None, None, "no_work"]


def test_a_file_with_no_reply_at_all_is_a_mistake(monkeypatch):
    with pytest.raises(trueup.InputError, match="no chat holds an assistant reply"):
        causes([{"messages": [ASKED]}], monkeypatch)


@pytest.mark.parametrize(
    "case",
    [
        {"messages": [IMAGE, ANSWERED]},
        {"messages": [IMAGE], "output": "A cat."},
        {"input": [IMAGE], "output": "A cat."},
        {"input": "What is it?", "image": "cat.png", "output": "A cat."},
    ],
)
def test_a_case_with_an_image_gets_no_verdict_from_a_model(case, monkeypatch):
    assert causes([case], monkeypatch) == ["attachment"]


def test_an_image_column_can_be_left_out_on_purpose(monkeypatch):
    assert causes([{"image": "cat.png", "output": "A cat."}], monkeypatch, hide="image") == [None]


def test_a_program_is_handed_the_image_itself():
    report = trueup.judge([{"messages": [IMAGE, ANSWERED]}], judge=lambda case: case["messages"][0] == IMAGE)
    assert report.counts == {"pass": 1}


def test_a_chat_beside_an_input_and_an_output_is_not_dropped():
    case = {"input": "Be brief.", "messages": [ASKED], "output": "Hi"}
    assert trueup.judge([case], judge=lambda case: case["input"] == "Be brief.\nuser: Hello").counts == {"pass": 1}


def test_an_unknown_speaker_is_refused_unless_the_whole_chat_is_judged():
    cases = [{"messages": [ASKED, {"role": "clerk", "content": "Hi"}]}]
    with pytest.raises(trueup.InputError, match=r"row 1.*clerk"):
        trueup.judge(cases, judge=lambda case: True)
    whole = trueup.judge(cases, {"text": "Good?", "conversation": "whole"}, lambda case: "clerk: Hi" in case["output"])
    assert whole.counts == {"pass": 1}
