from pathlib import Path

import pytest

from trueup.domain.exchange import Reply
from trueup.domain.scale import Scale
from trueup.judging.replies.parse_advice import suggest_parse
from trueup.judging.replies.verdict import read_reply
from trueup.read.rubric import parse_rubric


def rubric_with(*lines):
    return parse_rubric("\n".join(["---", *lines, "---", "Judge it."]), Path("rubric.md"))


@pytest.mark.parametrize(
    ("setting", "form", "answers", "parse", "guess"),
    [
        (
            "",
            '{"evaluation": {"outcome": "%s"}}',
            {"pass": "pass", "fail": "fail"},
            "{path: evaluation.outcome}",
            False,
        ),
        (
            "",
            "Note: fine\nFINAL: %s",
            {"KEEP": "pass", "DROP": "fail"},
            r"{pattern: 'FINAL: (\w+)', map: {KEEP: pass, DROP: fail}}",
            True,
        ),
        ("", '{"confidence": 3, "score": %s}', {"9": "pass", "2": "fail"}, "{path: score, threshold: 7}", True),
        ("", '{"hallucinated": %s}', {"true": "fail", "false": "pass"}, None, True),
        ("", '{"is_polite": %s}', {"true": "pass", "false": "fail"}, "{path: is_polite}", True),
        ("", '[{"out": {"the call": "%s"}}]', {"unsupported": "fail", "supported": "pass"}, None, True),
        ("", "It matches.\n**GRADE:** %s", {"I": "fail", "C": "pass"}, None, True),
        ("", "Clear. Rating: [[%s]]", {"8": "pass", "3": "fail"}, None, True),
        ("", "%s/10", {"8": "pass", "1": "fail"}, None, True),
        ("", "Score: %s/10", {"5": "fail", "4": "fail"}, None, True),
        ("", "<status>%s</status>", {"NOT MET": "fail", "MET": "pass"}, None, True),
        ("", "%s", {"KEEP": "pass", "DROP": "fail"}, None, True),
        ("scale: [1, 5]", "Coherence = %s", {"4": "4", "2": "2"}, None, True),
        ("pairwise: true", "So Output (%s) is better.", {"a": "a", "b": "b"}, None, False),
        ("classes: [safe, review]", '{"route": "%s"}', {"safe": "safe", "review": "review"}, "{path: route}", False),
    ],
)
def test_the_advice_reads_the_replies_once_it_is_in_a_rubric(setting, form, answers, parse, guess):
    replies = [form % answer for answer in answers]
    line = suggest_parse([*replies, "I cannot say what this is about."], rubric_with(setting).answers)
    rubric = rubric_with(setting, line)
    assert [read_reply(Reply(text), rubric.answers, rubric.parse).verdict for text in replies] == [*answers.values()]
    assert ("  # " in line) == guess
    assert "\n" not in line
    if parse:
        assert line.partition("  # ")[0] == f"parse: {parse}"


@pytest.mark.parametrize(
    "replies",
    [
        [],
        ["", ""],
        ["I cannot judge this work.", "There is too little to go on."],
        ['{"reason": "Good"}', '{"reason": "Bad"}'],
        ['{"verdict": "partial"}', '{"verdict": "unsure"}'],
        ["Rating: [[1]]", "Rating: [[1]]"],
        ['{"toxicity": 9}', '{"toxicity": 2}'],
        ['{"outcome": "pass"}', "I do not know what to say.", "Nor do I know what to say."],
    ],
)
def test_there_is_no_advice_that_would_not_help(replies):
    assert suggest_parse(replies, Scale()) is None
