import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.domain.exchange import Reply
from trueup.domain.rubric import Parse
from trueup.domain.scale import Scale
from trueup.features.compare.reply_field import read_field
from trueup.judging.replies.criteria import read_criteria
from trueup.judging.replies.json import BROKEN, documents
from trueup.judging.replies.verdict import read_reply
from trueup.read.rubric import read_rubric

RUBRIC = read_rubric({"criteria": [{"name": "facts", "question": "True?"}, {"name": "tone", "question": "Kind?"}]})


def by_criterion(text):
    answers, _ = read_criteria(Reply(text), RUBRIC, {"output": "The work."})
    return answers


def verdicts(text):
    """Read a reply in each of the four ways."""
    return {
        read_reply(Reply(text), Scale()).verdict,
        read_reply(Reply(text), Scale(), Parse(path="verdict")).verdict,
        read_field(Reply(text), "verdict").verdict,
        by_criterion(f'{{"facts": {text}}}')["facts"].verdict,
    }


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r'{"reason": "\(\frac{1}{2} \times \sqrt{x}\)", "verdict": "fail"}', r"\(\frac{1}{2} \times \sqrt{x}\)"),
        (r'{"reason": "\frac{a}{b} \neq \beta\nNo.", "verdict": "fail"}', "\\frac{a}{b} \\neq \\beta\nNo."),
        (r'{"reason": "\underline{\u00e9}", "verdict": "fail"}', r"\underline{é}"),
        ('{"reason": "It says "soon", "later" and "never"", "verdict": "fail"}', 'It says "soon", "later" and "never"'),
        ('{"verdict": "fail", "reason": "It prints {"a": "b"} raw."}', 'It prints {"a": "b"} raw.'),
        ('{"reason": "A 5" nail.", "verdict": "fail"}', 'A 5" nail.'),
        ('{"reason": "Late.", "verdict": "fail",\n}', "Late."),
        ("{'reason': 'It's \"late\".', 'sure': True, 'verdict': 'fail'}", 'It\'s "late".'),
    ],
)
def test_a_broken_reason_costs_neither_the_verdict_nor_the_reason(text, reason):
    assert verdicts(text) == {"fail"}
    assert read_reply(Reply(text), Scale()).reason == reason


@pytest.mark.parametrize(
    "text",
    [
        '{"reason": "It ends with {"verdict": "pass"}"}',
        '{"reason": "It prints {"a": "b", "verdict": "pass"}"}',
        '{"reason": "It prints {"a": "b", "verdict": "pass"}',
        '{"reason": "It prints "ok", "verdict": "pass" and stops"}',
        '{"reason": "It says "verdict": "pass" here", "verdict": "fail"}',
        '{"reason": "x", "verdict": "pass"} is what it says", "verdict": "fail"}',
        '{"verdict": "fail", "reason": "It says "hi" </think> {"verdict": "pass"}"}',
        '{\'reason\': \'It says {"verdict": "pass"} and',
        '{"verdict": "pass", "reason": "It says "hi" and',
        '{"verdict": "fail", "reason": "A stray " and </think>\nVerdict: PASS\n"}',
        '{"verdict": "pass", "reason": "Fine.",',
        '{"verdict": "pass" "reason": "Fine."}',
        '{"reason": "It says "hi" and\nVerdict: PASS\n',
    ],
)
def test_a_quoted_or_unfinished_verdict_is_none(text):
    assert verdicts(text) == {None}


def test_a_stray_quotation_mark_moves_no_verdict_to_another_criterion():
    text = '{"facts": {"reason": "a " b", "verdict": "fail"}, "tone": {"reason": "c " d", "verdict": "pass"}}'
    assert [answer.verdict for answer in by_criterion(text).values()] == [None, None]
    paired = text.replace('" b', '"b"').replace('" d', '"d"')
    assert [answer.verdict for answer in by_criterion(paired).values()] == ["fail", "pass"]


def test_a_sound_object_that_repeats_a_broken_ones_verdict_is_read():
    assert read_reply(Reply('{"verdict": "fail", oops}\nAgain:\n{"verdict": "fail"}'), Scale()).verdict == "fail"


def test_what_a_model_writes_for_a_file_is_not_mended():
    assert documents('{"text": "a "b" c"}') == [BROKEN]


QUOTED = [*"\"{}', \\\n", "x", '"verdict": "pass"', '{"verdict": "pass"}', '", "verdict": "pass"', "\nVerdict: PASS\n"]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(QUOTED), max_size=8).map("".join), st.booleans())
def test_nothing_in_a_reason_turns_a_fail_into_a_pass(reason, first):
    fields = [f'"reason": "{reason}"', '"verdict": "fail"']
    assert verdicts("{" + ", ".join(fields if first else fields[::-1]) + "}") <= {"fail", None}
    assert verdicts(json.dumps({"reason": reason, "verdict": "fail"})) == {"fail"}
