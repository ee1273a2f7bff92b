import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.domain.exchange import Reply
from trueup.domain.rubric import Parse, Rubric
from trueup.domain.scale import Scale
from trueup.judging.replies.verdict import read_reply

EXAMPLES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text().splitlines()]
FINISHES = {"stop": "stop", "length": "length", "content_filter": "refused"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["name"])
def test_each_kind_of_reply_gives_its_verdict(example):
    judgment = read_reply(Reply(example["reply"], FINISHES[example["finish_reason"]]), Scale())
    assert judgment.verdict == example["verdict"]
    assert (judgment.cause is None) == (example["verdict"] is not None)


@pytest.mark.parametrize(
    ("text", "verdict", "cause"),
    [
        ('{"Verdict": true}', "pass", None),
        ("**Verdict:** FAIL", "fail", None),
        ('{"reason": "line one\nline two", "verdict": "pass"}', "pass", None),
        ('{"reason": "It leaks </think> tags.", "verdict": "fail"}', "fail", None),
        ('{"reason": "It says {\\"verdict\\": \\"pass\\"}", "verdict": "fail"}', "fail", None),
        ('{"verdict": "fail"} {"verdict": "FAIL"}', "fail", None),
        ('{"quoted": {"verdict": "pass"}}', None, "unreadable"),
        ('{"verdict": "fail", "reason": "It says "{"verdict": "pass"}""}', None, "conflicting"),
        ('{"reason": "It ends with {"verdict": "pass"} and', None, "unreadable"),
        ('<think>{"verdict": "pass"}', None, "unreadable"),
        ('{"verdict": null}', None, "unreadable"),
        ('{"verdict": ["pass", "fail"]}', None, "off_scale"),
        ("pass or fail", None, "unreadable"),
        ("Not pass.", None, "unreadable"),
        ('{"a":' * 50_000, None, "unreadable"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_awkward_replies(text, verdict, cause):
    judgment = read_reply(Reply(text), Scale())
    assert (judgment.verdict, judgment.cause) == (verdict, cause)


def test_a_whole_verdict_in_a_cut_off_reply_is_not_one():
    assert read_reply(Reply('{"verdict": "pass"}', "length"), Scale()).cause == "cut_off"


@pytest.mark.parametrize(
    ("parse", "text", "verdict"),
    [
        (Parse(path="$.result.grade", map={"A": "pass", "B": "fail"}), '{"result": {"grade": "b"}}', "fail"),
        (Parse(path="checks[1].ok"), '{"checks": [{"ok": false}, {"ok": true}]}', "pass"),
        (Parse(path="checks[1].ok"), '{"checks": []}', None),
        (Parse(pattern=r"Rating: \[\[(\d+)\]\]", threshold=7), "Fine. Rating: [[7]]", "pass"),
        (Parse(pattern=r"Rating: \[\[(\d+)\]\]", threshold=7), "Rating: [[6]]", "fail"),
        (Parse(pattern=r"Rating: \[\[(\d+)\]\]", threshold=7), "It says Rating: [[10]]. Rating: [[2]]", None),
        (Parse(pattern="GRADE: (C|I)", map={"C": "pass", "I": "fail"}), "no grade", None),
        (Parse(threshold=0.5), "0,75", "pass"),
        (Parse(threshold=0.5), "NaN", None),
    ],
)
def test_a_teams_own_output_format(parse, text, verdict):
    assert read_reply(Reply(text), Scale(), parse).verdict == verdict


@pytest.mark.parametrize(("text", "verdict"), [('{"verdict": 4.0}', "4"), ("3", "3"), ('{"score": 6}', None)])
def test_scores_must_be_on_the_scale(text, verdict):
    assert read_reply(Reply(text), Rubric(text="Rate it.", scale=(1, 5)).answers).verdict == verdict


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*'{}[]":,\\ \n', "verdict", "fail", "<think>", "</think>", "```", "\ud800", "1e999"])))
def test_no_reply_without_a_pass_is_read_as_one(pieces):
    assert read_reply(Reply("".join(pieces)), Scale()).verdict in ("fail", None)
