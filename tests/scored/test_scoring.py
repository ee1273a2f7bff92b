import json
from pathlib import Path

import pytest

from trueup.domain.case import Case
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply
from trueup.judging.code_criteria import required_checks
from trueup.judging.judge import SingleJudge, Task
from trueup.read.rubric import parse_rubric, read_rubric, rubric_text

WORK = "Write to  HELP@wrong.example. Yes, help@wrong.example is right."
FACTS = {
    "name": "facts",
    "question": "Is it right?",
    "weight": "60%",
    "scale": [0, 10],
    "deductions": [{"error": "wrong address", "points": 0.5}, {"error": "invention", "points": 1, "ceiling": 4}],
}
TONE = {"name": "tone", "question": "Is it kind?", "weight": 0.4, "scale": [1, 5]}
SCORED = {"criteria": [FACTS, TONE], "guards": [{"same_error": 2, "cap": 8.5}]}


def judged(rubric, reply, style="chat", order=None, **fields):
    rubric, asked = read_rubric(rubric), []
    judge = SingleJudge(name="j", family="f", fingerprint="x", style=style)
    plan = judge.plan(Task(Case("1", {"output": WORK} | fields), rubric, rubric.answers, order=order))
    try:
        asked += [call.request for call in next(plan)]
        plan.send([Reply(json.dumps(reply(request) if callable(reply) else reply)) for request in asked])
    except StopIteration as end:
        return end.value, asked


def answer(facts=10, tone=5, findings=()):
    listed = [{"error": error, "quote": quote, "severity": "warn", "message": "m"} for error, quote in findings]
    return {"facts": {"score": facts, "findings": listed}, "tone": {"score": tone}, "overall": 10}


ADDRESS = ("wrong address", "to help@wrong.example")


@pytest.mark.parametrize(
    ("reply", "tier", "score", "before_caps"),
    [
        (answer(), "pass", 10, 10),
        (answer(5, 5), "pass", 7, 7),
        (answer(5, 3), "warn", 5, 5),
        (answer(4, 3), "fail", 4.4, 4.4),
        (answer(findings=[ADDRESS]), "pass", 9.7, 9.7),
        (answer(8, findings=[ADDRESS]), "pass", 8.8, 8.8),
        (answer(findings=[ADDRESS, ADDRESS]), "pass", 8.5, 9.4),
        (answer(findings=[("invention", "")]), "warn", 6.4, 9.4),
        (answer(findings=[("invention", "words that are not there")]), "pass", 10, 10),
        (answer(tone=None), "warn", 6, 6),
    ],
)
def test_the_arithmetic_is_done_in_code(reply, tier, score, before_caps):
    judgment, _ = judged(SCORED, reply)
    assert (judgment.tier, judgment.score, judgment.detail["before_caps"]) == (tier, score, before_caps)
    assert judgment.verdict == ("fail" if tier == "fail" else "pass")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (answer(facts=None), "unscored"),
        (answer(tone=9), "off_scale"),
        ({"facts": {"score": 10}}, "unreadable"),
        ({"verdict": "pass"}, "unreadable"),
    ],
)
def test_a_lacking_score_is_neither_a_pass_nor_a_fail(reply, cause):
    judgment, _ = judged(SCORED, reply)
    assert (judgment.verdict, judgment.cause) == (None, cause)


def test_work_that_fails_at_best_fails_despite_a_lacking_score():
    assert judged(SCORED, answer(0, None))[0].verdict == "fail"


def test_one_criterion_can_fail_the_work_alone():
    assert judged({"criteria": [FACTS, TONE | {"fail_at": 3}]}, answer(10, 2))[0].verdict == "fail"


def test_tests_weights_and_guards_are_not_sent():
    other = {"criteria": [FACTS | {"weight": 9}, TONE, {"name": "t", "contains": "secret"}], "tiers": {"pass": 9}}
    assert judged(other, answer())[1] == judged(SCORED, answer())[1]


@pytest.mark.parametrize(
    ("test", "good", "bad"),
    [
        ({"contains": "refund"}, "A Refund.", "No."),
        ({"not_contains": ["as an ai"]}, "Hi", "As an AI, no"),
        ({"pattern": r"\[\d\]"}, "So [1].", "So."),
        ({"not_pattern": "TODO"}, "done", "TODO"),
        ({"valid_json": True}, '{"a": 1}', '{"a": NaN}'),
        ({"in_context": "numbers"}, "1. It costs $1200.00 [2].", "It costs $120."),
        ({"in_context": "addresses"}, "Mail Help@shop.com.", "Mail elp@shop.com."),
        ({"in_context": "addresses"}, "See shop.com/faq, or shop.com.", "See https://shop.com/faqs"),
        ({"holds_reference": True}, "It was Beatles!", "Beatlesque"),
    ],
)
def test_deterministic_criteria_make_no_call(test, good, bad):
    known = {"context": "Pay $1,200: help@shop.com, https://www.shop.com/faq.", "references": '["The Beatles"]'}
    outcomes = [judged({"criteria": [{"name": "t", **test}]}, None, output=text, **known) for text in (good, bad)]
    assert [(judgment.verdict, asked) for judgment, asked in outcomes] == [("pass", []), ("fail", [])]


def test_a_test_beside_plain_text_can_fail_what_the_judge_passes():
    rubric = {"text": "Is it good?", "criteria": [{"name": "t", "not_contains": "wrong"}]}
    assert judged(rubric, {"verdict": "pass"})[0].verdict == "fail"
    assert judged(rubric, {"verdict": "fail"}, output="fine")[0].verdict == "fail"
    assert judged(rubric, {"verdict": "pass"}, output="fine")[0].verdict == "pass"
    assert required_checks(read_rubric(rubric), Case("1", {"output": WORK})).verdict == "fail"


def test_a_function_is_part_of_the_version_and_its_crash_is_no_verdict():
    rubric, versions, outcomes = {"criteria": [{"name": "t", "python": "own.py:test"}]}, set(), []
    for body in ("True", "['too long']", "1 / 0", "None"):
        Path("own.py").write_text(f"def test(case): return {body}")
        versions.add(read_rubric(rubric).version)
        outcomes.append(judged(rubric, None)[0].verdict)
    assert (len(versions), outcomes) == (4, ["pass", "fail", None, None])


def test_the_local_judge_follows_thresholds_and_soft_scores():
    def criterion(**settings):
        return judged({"criteria": [{"name": "q", "question": "Good?", **settings}]}, {"yes": 0.6}, "question")[0]

    assert (criterion().verdict, criterion(threshold=0.7).verdict, criterion(soft=True).score) == ("pass", "fail", 6)


@pytest.mark.parametrize("output", ['["ok", "bad", "ok", "bad"]', "## Q1\nok\n## Q2\nbad\n## Q3\nok\n## Q4\nbad"])
def test_entries_are_judged_apart_or_shuffled(output):
    rubric = {"criteria": [{"name": "q", "question": "Good?", "weight": 1}]}
    judgment, asked = judged(
        rubric | {"by_entry": True},
        lambda request: {"yes": float("bad" not in request.user)},
        "question",
        output=output,
    )
    assert (len(asked), judgment.score, [its["entry"] for its in judgment.detail["findings"]]) == (4, 5, [2, 4])
    plain, mixed = (json.loads(judged(rubric, {}, "case", o, output=output)[1][0].user) for o in (None, "shuffled"))
    assert plain["output"] != mixed["output"]
    assert [mixed["output"].count(word) for word in ("ok", "bad")] == [2, 2]


def test_missing_one_question_in_two_entries_is_the_same_error_twice():
    rubric = {"criteria": ["Good?"], "by_entry": True, "guards": [{"same_error": 2, "cap": 3}]}
    chances = iter([0.1, 0.2, 0.9, 0.9])
    judgment, _ = judged(rubric, lambda _: {"yes": next(chances)}, "question", output='["a", "b", "c", "d"]')
    assert (judgment.detail["before_caps"], judgment.score) == (5, 3)


@pytest.mark.parametrize("name", ["r.md", "r.yaml", "r.json"])
def test_a_rubric_reads_back_from_its_text(name):
    examples = [{"output": "null", "verdict": "fail", "reason": "a: b\n---\n c "}]
    rubric = read_rubric(SCORED | {"text": "---\nBe fair.", "tiers": {"pass": 7.5}, "examples": examples})
    assert parse_rubric(rubric_text(rubric, Path(name)), Path(name)).version == rubric.version


@pytest.mark.parametrize(
    "body",
    [
        "| Dimension | Weight | Criteria |\n|---|---|---|\n| **Correctness** | 60% | x |\n| Source Usage | 40% | y |",
        "### Correctness (60%)\nx\n### Source usage (40%)\ny",
        "```yaml\ndimensions:\n  correctness: { score: 0-10, weight: 0.6 }\n  source_usage: { weight: 0.4 }\n```",
    ],
)
def test_a_skill_is_a_scored_rubric_as_it_stands(body):
    text = f"---\nname: bot-eval\ndescription: Grades a bot.\n---\n## Rubric\n\n{body}\n"
    rubric = parse_rubric(text, Path("SKILL.md"))
    assert (rubric.name, rubric.weights) == ("bot-eval", {"correctness": 0.6, "source_usage": 0.4})
    assert not parse_rubric(text, Path("notes.md")).criteria


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"criteria": [FACTS, "Is it short?"]}, "every question a weight"),
        ({"criteria": [{"name": "t", "pattern": "("}]}, "not a regular expression"),
        ({"criteria": [{"name": "t"}]}, "needs a question"),
        ({"criteria": [FACTS], "guards": [{"cap": 5, "below": 3, "criterion": "fact"}]}, "does not have"),
        ({"criteria": [{"name": "t", "contains": "pass", "column": "label"}]}, "gives the answer away"),
    ],
)
def test_a_faulty_rubric_names_its_fault(settings, cause):
    with pytest.raises(InputError, match=cause):
        read_rubric(settings)
