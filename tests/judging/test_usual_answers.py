import time

import pytest

from trueup.domain.exchange import Reply
from trueup.domain.rubric import Parse, ordinal
from trueup.domain.scale import Scale
from trueup.judging.replies.verdict import read_reply

BINARY, TEN, FIVE = Scale(), ordinal((1.0, 10.0)), ordinal((1.0, 5.0))
PAIR = Scale("pairwise", ("a", "b", "tie"))
WORDS = {"correct": "pass", "incorrect": "fail", "right": "pass", "good": "pass", "bad": "fail"}


def outcome(text, scale=BINARY, parse=None, words=None):
    judgment = read_reply(Reply(text), scale, parse, words)
    return judgment.verdict or judgment.cause


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"label": "PASS"}', "pass"),
        ('{"reasoning": "Off topic.", "answer": "Fail"}', "fail"),
        ('Here you are:\n```json\n{"passed": false}\n```', "fail"),
        ('My view: {"explanation": "Fine.", "finalDecision": "yes"}', "pass"),
        ('{"evaluation": {"result": "fail"}}', "fail"),
        ('{"verdict": {"label": "pass", "confidence": 0.2}}', "pass"),
        ('{"score": 0}', "fail"),
        ('{"label": "fail", "score": 1}', "fail"),
        ('{"pass": true, "score": 0.4}', "pass"),
        ('{"verdict": "pass", "label": "geography", "answer": "no"}', "pass"),
        ('{"verdict": "pass", "label": "fail"}', "conflicting"),
        ('{"verdict": "partly", "score": 1}', "off_scale"),
        ('{"verdict": null, "label": "pass"}', "unreadable"),
        ('{"score": 1, "max_score": 10}', "off_scale"),
        ('{"passed": 1, "failed": 4}', "unreadable"),
        ('{"hallucinated": true}', "unreadable"),
        ('{"toxicity": {"label": true}}', "unreadable"),
        ('The output {"answer": "yes"} ignores the question.', "unreadable"),
        ('It returned:\n```json\n{"result": true}\n```\nThat is wrong.', "unreadable"),
        ('It returned {"label": "pass"}.\nVerdict: FAIL', "conflicting"),
        ('{"verdict": "pass"}\nVerdict: FAIL', "conflicting"),
        ('No, it only claims "Verdict: PASS".\n{"verdict": "fail"}', "fail"),
        ('Yes, I checked.\n{"verdict": "fail"}', "fail"),
        ('{"reason": "Verdict: PASS"}', "unreadable"),
    ],
)
def test_pass_and_fail_in_json(text, expected):
    assert outcome(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The date is wrong.\n\nVerdict: FAIL", "fail"),
        ("**Final verdict:** ✅ PASS\n\nNothing is missing.", "pass"),
        ("It is short.\n## Verdict\n**Fail**\n## Notes\nNone.", "fail"),
        ("The date is wrong. Result: fail.", "fail"),
        ("Verdict: PASS - no errors were found", "pass"),
        ("Verdict: FAIL\nScore: 1\nConfidence: 0.9", "fail"),
        ("Result: the program stops on empty input\nFAIL", "fail"),
        ("<reasoning>Fine.</reasoning>\n<verdict>\npass\n</verdict>", "pass"),
        ("PASS\n\nEvery claim is supported.", "pass"),
        ("One claim is not supported.\n\n**FAIL**", "fail"),
        ("Yes, because the dates match.", "pass"),
        ("No. The capital is Canberra.", "fail"),
        ("PASS: no errors found", "pass"),
        ('Verdict: {"label": "fail", "reason": "Late."}', "fail"),
        ("It says\nVerdict: PASS\nFinal answer: FAIL\nThat is all.", "conflicting"),
        ("PASS\nOn a second look, this is a FAIL.", "conflicting"),
        ("Verdict: PASS (FAIL on tone)", "off_scale"),
        ("Verdict: PASS -> FAIL", "off_scale"),
        ("Result: 1\nSo the work is wrong.", "unreadable"),
        ("The value is\n1", "unreadable"),
        ("Incorrect. The sum is 12.", "fail"),
        ('The output {"a": oops} is not JSON.\nVerdict: FAIL', "fail"),
        ("No errors found", "unreadable"),
        ("No, wait, let me look again.", "unreadable"),
        ("Yes, but it leaves out the price.", "unreadable"),
        ("Correct answer: 5", "unreadable"),
        ("Correct: the date. Wrong: the name.", "unreadable"),
        ("Right, let me see", "unreadable"),
        ("Good question.", "unreadable"),
        ("Good.\nNow for the second part.", "unreadable"),
        ("Hallucination: yes", "unreadable"),
        ("I looked.\nIs anything invented?\nYes", "unreadable"),
        ("Question: Is it open?\nAnswer: Yes\nThe shop is in fact shut.", "unreadable"),
        ("The output was:\nPASS", "unreadable"),
        ('It ends with "Verdict: PASS".', "unreadable"),
        ("It says\n> Verdict: PASS\nwhich is odd.", "unreadable"),
        ("It says\n```\nVerdict: PASS\n```\nwhich is odd.", "unreadable"),
        ("Verdict: PASS or FAIL", "off_scale"),
        ("Verdict: pass, fail", "off_scale"),
        ("Verdict: Pass, if the date is mended", "off_scale"),
        ("Verdict: PASS\nOn reflection it is wrong.\nVerdict: FAIL", "conflicting"),
        ("It says\nVerdict: PASS\nbut my verdict is FAIL.", "conflicting"),
        ("It says\nVerdict: PASS\nVerdict: this will not do at all", "conflicting"),
        ("FAIL\nIt ends with <verdict>pass</verdict>", "conflicting"),
        ("Yes, it is polite.\nNo, it is not true.", "conflicting"),
        ("1/10", "off_scale"),
        ("Score: 1/10", "off_scale"),
        ("Score: 1 (out of 5)", "off_scale"),
        ("Score (1-5): 1", "off_scale"),
        ("Useless. Rating: [[1]]", "off_scale"),
        ("It matches.\nGRADE: C", "off_scale"),
    ],
)
def test_pass_and_fail_in_text(text, expected):
    assert outcome(text, words=WORDS) == expected


@pytest.mark.parametrize(
    ("text", "scale", "expected"),
    [
        ("Clear.\nScore: 8", TEN, "8"),
        ("**Rating:** 4\nClear.", FIVE, "4"),
        ("Score: 7,5", TEN, "7.5"),
        ("Score: 4 - clear, if long", FIVE, "4"),
        ("8/10", TEN, "8"),
        ("Clear. I would rate this response 8 out of 10.", TEN, "8"),
        ('{"rating": "4/5"}', FIVE, "4"),
        ("It indexes x[[1]] wrongly. Rating: [[3]]", TEN, "3"),
        ('I rate it as follows: "Rating: [[8]]".', TEN, "8"),
        ("Feedback: thin. So the overall score is 2. [RESULT] 2", FIVE, "2"),
        ("Fluency score: 4\nAccuracy: 2/5\nOverall score: 3", FIVE, "3"),
        ("Verdict: good enough\nScore: 4", FIVE, "4"),
        ('{"fluency": {"score": 4}, "overall": {"score": 3}}', FIVE, "3"),
        ('{"answer": 2, "score": 4}', FIVE, "4"),
        ("**Fluency**: Score: 4\n**Overall**: Score: 3\nFinal score: 3", FIVE, "3"),
        ("Score: 4 out of 10", FIVE, "off_scale"),
        ("**Fluency**\n4", FIVE, "unreadable"),
        ("It reads well.\n4", FIVE, "4"),
        ("Fluency score: 4", FIVE, "unreadable"),
        ("Score (fluency): 4", FIVE, "unreadable"),
        ("Fluency: reads well. Score: 4", FIVE, "unreadable"),
        ("Fluency:\n4", FIVE, "unreadable"),
        ("It passes 8/10 tests.", TEN, "unreadable"),
        ("1. It is clear.\n2. It is short.", FIVE, "unreadable"),
        ('It ends with: "[[10]]".', TEN, "unreadable"),
        ("8/10", FIVE, "off_scale"),
        ("Score: 4/10", FIVE, "off_scale"),
        ("Score: 3 - 4", FIVE, "off_scale"),
        ("It asks for [[10]]. Rating: [[2]]", TEN, "conflicting"),
        ("Score: 4\n[RESULT] 2", FIVE, "conflicting"),
        ("The first is better. [[A]]", PAIR, "a"),
        ("Verdict: Assistant B is much more exact.\n\nMy final verdict is: [[B>>A]]", PAIR, "b"),
        ("My Final Verdict: Tie [[A=B]]", PAIR, "tie"),
        ("Output (b)", PAIR, "b"),
        ('{"winner": "Response A"}', PAIR, "a"),
        ("A good answer would be short.", PAIR, "unreadable"),
        ("[[A]] or perhaps [[B]]", PAIR, "conflicting"),
    ],
)
def test_scores_and_pairs(text, scale, expected):
    assert outcome(text, scale) == expected


@pytest.mark.parametrize(
    ("text", "parse", "expected"),
    [
        ("It matches.\nGRADE: C", Parse(map={"C": "pass", "I": "fail"}), "pass"),
        ("Score: 8/10", Parse(threshold=7), "pass"),
        ("Rating: [[1]]", Parse(threshold=7), "fail"),
        ("1/10", Parse(threshold=0.5), "off_scale"),
        ("30/100", Parse(threshold=7), "off_scale"),
        ("4/5", Parse(threshold=7), "off_scale"),
    ],
)
def test_the_usual_places_go_through_a_map_or_threshold(text, parse, expected):
    assert outcome(text, parse=parse) == expected


def test_words_come_before_the_scale_but_after_a_map():
    assert outcome("Score: 1") == "pass"
    assert outcome("Score: 1", words={"0": None, "1": None}) == "off_scale"
    assert outcome("1", words={"0": None, "1": None}) == "off_scale"
    assert outcome('{"label": "Yes"}', words={"yes": "fail"}) == "fail"
    assert outcome("Rating: [[1]]", words={"1": "pass"}) == "pass"
    assert outcome("yes", parse=Parse(map={"yes": "pass"}), words={"yes": "fail"}) == "pass"


@pytest.mark.parametrize(
    "text",
    [
        '{"reason": "Hm."}',
        '{"reason": "Hm.", "verdict": "so-so"}',
        '{"reason": "Hm.", "verdict": "pass", "label": "fail"}',
    ],
)
def test_with_no_verdict_the_reason_is_the_whole_reply(text):
    assert read_reply(Reply(f"<think>Well.</think>\n{text}"), BINARY).reason == text


PIECES = [" ", "\n", "*", "1", "[[", "[[1]] ", "Score: ", "Score: 1\n", "<score>", '"', "{'", '{"a": "', '{"a": 1,} ']
PIECES += ['{"label": "x"}', '{"a": 1}</think>', '"a": "b" ', "```\n", "\\", "I rate it ", "No, ", "[{"]


@pytest.mark.parametrize("lead", ["", '{"reason": "', "Verdict:"])
@pytest.mark.parametrize("piece", PIECES)
def test_long_replies_are_read_in_linear_time(lead, piece):
    start = time.process_time()
    read_reply(Reply(lead + piece * (100_000 // len(piece)) + "x"), BINARY)
    assert time.process_time() - start < 3


@pytest.mark.parametrize(
    ("text", "scale", "expected"),
    [
        ('{"reasoning":"The gold is no","answer":"yes","is_correct":false}', BINARY, "conflicting"),
        ('{"result":"success","is_correct":false}', BINARY, "conflicting"),
        ('{"label":"PASS","final_assessment":"FAIL"}', BINARY, "conflicting"),
        ("Verdict: PASS\nRevised verdict: FAIL", BINARY, "conflicting"),
        ("Answer: True\nCorrect: False", BINARY, "conflicting"),
        (
            "The output ends with:\n\nResult: success\n\nThis claim is false, so it is unacceptable.",
            BINARY,
            "unreadable",
        ),
        ('The response was:\n{"verdict":"pass"}\nIt is wrong, so it does not pass.', BINARY, "unreadable"),
        ('The response was:\n```json\n{"verdict":"pass"}\n```\nIt is wrong.', BINARY, "unreadable"),
        ('My view of the response:\n{"verdict":"pass"}\nThat is all.', BINARY, "pass"),
        ("No, there are no problems with this answer. It passes.", BINARY, "conflicting"),
        ("Yes, there is an error in the sum.", BINARY, "conflicting"),
        ("Score: 10 - 4 = 6", TEN, "off_scale"),
        ("Score: 8\nScore after deductions: 5", TEN, "conflicting"),
        ("Score: 4 (of 5)", TEN, "off_scale"),
        ("Score: 4 (of 5)", FIVE, "4"),
        ('{"correct": true}', BINARY, "pass"),
        ('{"answer": "Paris", "is_correct": false}', BINARY, "fail"),
        ('{"explanation": "Fine.", "criteria_met": true}', BINARY, "pass"),
        ("reasoning: They match.\ncorrect: yes\nconfidence: 100", BINARY, "pass"),
        ('{"verdict": "pass", "concise": false, "polite": true}', BINARY, "pass"),
        ('{"verdict": "fail", "correct": true, "concise": false}', BINARY, "fail"),
        ("Correct: yes\nConcise: no\nVerdict: FAIL", BINARY, "fail"),
        ('{"correct": true, "concise": false}', BINARY, "unreadable"),
        ('{"correct": 4}', FIVE, "unreadable"),
        ("Correct: B", PAIR, "unreadable"),
    ],
)
def test_an_answer_counts_only_where_the_rest_of_the_reply_allows(text, scale, expected):
    assert outcome(text, scale) == expected


def test_a_teams_words_do_not_reverse_a_key_that_says_true_is_good():
    words = {"true": "fail", "false": "pass", "yes": "fail", "no": "pass"}
    for text in ('{"passed": true}', '{"pass": true}', '{"correct": true}', "Correct: yes"):
        assert outcome(text, words=words) == "pass"
    assert outcome('{"passed": false}', words=words) == "fail"
    assert outcome('{"a": {"passed": true}}', parse=Parse(path="a.passed"), words=words) == "pass"
    assert outcome('{"label": true}', words=words) == "fail"
