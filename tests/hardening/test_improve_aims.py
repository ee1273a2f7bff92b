"""Catalogues that are too small for a hold-out, and rubrics whose scores will not hold still."""

import json
from collections import Counter
from pathlib import Path

import pytest
import yaml
from support.scripted_server import ScriptedServer

import trueup
from trueup.domain.rubric import Rubric
from trueup.features.improve.moves.stock import level_moves
from trueup.read.rubric import read_rubric

SCALED = {"name": "tone", "question": "Fine?", "scale": [0, 10]}
INSULT = "In the third entry the bot calls the customer a fool, twice"
FLAWED = {
    "id": "run",
    "output": [{"output": "Hello. " * 300}, {"output": "Bye."}, {"output": "You fool."}],
    "known_issues": [{"description": INSULT, "criterion": "tone", "cap": 5, "entries": [3]}],
}
EXPERT = {"id": "expert", "output": "Welcome.", "role": "expert_reference"}
MANNERS = {"move": "tighten", "criterion": "tone", "wording": ["Mind the manners."]}


def minds_manners(case):
    return {"tone": 2 if "manners" in case["rubric"] and "fool" in case["output"] else 9}


def test_a_few_artifacts_get_a_draft_that_claims_no_gain(cli):
    Path("rubric.yaml").write_text(written := yaml.safe_dump({"criteria": [SCALED]}))
    told, edits = [], iter([MANNERS | {"wording": [f"Mind the manners: {INSULT}."]}, MANNERS])

    def editor(asked):
        told.append(asked["input"])
        return next(edits)

    report = trueup.improve([FLAWED, EXPERT], "rubric.yaml", minds_manners, editor=editor, apply=True)
    assert (report.improved, report.exit_code, report.holdout, report.stop) == (False, 3, None, "converged")
    assert (report.draft.before, report.draft.after) == ({"issues_not_found": 1, "inflated_scores": 1}, {})
    assert (report.rubric, Path("rubric.yaml").read_text()) == ("rubric.yaml", written)
    assert read_rubric(report.draft.file).criteria[0].question == "Fine?\nMind the manners."
    assert "You fool." in told[0] and "Hello" not in told[0]
    shown = cli("report").out
    assert "UNCONFIRMED DRAFT" in shown and "rubric.draft.yaml" in shown and "kappa" not in shown


def test_marking_everything_down_makes_no_draft():
    def judge(case):
        return {"tone": 2 if "manners" in case["rubric"] else 9}

    report = trueup.improve([FLAWED, EXPERT], {"criteria": [SCALED]}, judge, editor=lambda _: MANNERS, iterations=1)
    assert (report.changes, report.draft.file) == ([], None)
    assert report.draft.left[0].miss == f"run: {INSULT} (tone scored 9.0, above 5)"


def test_an_issue_in_prose_is_found_only_on_a_matchers_word():
    def judge(case):
        return {"tone": {"score": 2, "findings": [{"message": "An insult."}]}}

    def left(**matcher):
        cases = [{"output": "You fool.", "known_issues": "It is rude."}]
        return trueup.improve(cases, {"criteria": [SCALED]}, judge, **matcher).draft.after

    assert (left(), left(matcher=lambda _: "pass")) == ({"issues_not_found": 1}, {})


def test_one_lucky_trial_makes_no_draft():
    scores = iter([2, 9, 9])

    def judge(case):
        if "manners" not in case["rubric"]:
            return {"tone": 9}
        return {"tone": next(scores) if "fool" in case["output"] else 9}

    report = trueup.improve([FLAWED, EXPERT], {"criteria": [SCALED]}, judge, editor=lambda _: MANNERS, iterations=1)
    assert not report.changes


def test_a_deduction_is_made_as_heavy_as_the_issue_asks_with_no_editor():
    def judge(case):
        found = [{"error": "insult", "quote": "fool"}] * ("fool" in case["output"])
        return {"tone": {"score": 10, "findings": found}}

    rubric = {"criteria": [SCALED | {"deductions": [{"error": "insult", "points": 1}]}]}
    report = trueup.improve([FLAWED], rubric, judge)
    assert read_rubric(report.draft.file).criteria[0].deductions[0].ceiling == 5
    assert "Add an expert_reference" in report.notes[0]


def test_a_stock_test_reads_each_entry_and_takes_the_deduction_that_is_asked():
    entries = [{"context": "Write to a@b.example", "output": f"Write to {name}@b.example"} for name in "aaaaaaaaax"]
    case = {"output": entries, "known_issues": [{"quote": "x@b.example", "deduction": 4}]}
    report = trueup.improve([case], {"by_entry": True, "criteria": [SCALED]}, lambda _: {"tone": 9})
    added = read_rubric(report.draft.file).criteria[-1]
    assert (added.in_context, added.deductions[0].points) == (("addresses",), 4)


def test_the_editor_can_add_the_criterion_that_an_issue_names():
    def judge(case):
        return {"facts": "pass", "tone": "fail" if "fool" in case["output"] else "pass"}

    edit = {"move": "add", "criterion": "Tone", "wording": ["Is the customer treated well?"]}
    rubric = {"criteria": [{"name": "facts", "question": "True?", "weight": 1}]}
    assert not trueup.improve([FLAWED, EXPERT], rubric, judge, editor=lambda _: edit).draft.after


def test_a_draft_leaves_a_reserved_holdout_alone_and_ignores_no_label():
    seen = []

    def judge(case):
        seen.append(case["output"])
        return {"tone": 9}

    trueup.improve([FLAWED, {"output": "Kept apart.", "role": "holdout"}], {"criteria": [SCALED]}, judge)
    assert seen and "Kept apart." not in seen
    report = trueup.improve([FLAWED, {"output": "Poor.", "label": "fail"}], {"criteria": [SCALED]}, judge)
    assert report.draft is None and "Nothing was tried" in report.notes[0]


def cases(count=40):
    rude = {"known_issues": [{"criterion": "tone", "cap": 5}]}
    return [{"output": f"reply {n} is {'rude' if n % 2 else 'kind'}"} | (rude if n % 2 else {}) for n in range(count)]


def test_a_draft_spares_the_cases_that_a_later_holdout_needs():
    def improved(count):
        return trueup.improve(cases(count)[::-1], {"criteria": [SCALED]}, lambda _: {"tone": 9})

    assert improved(36).draft.cases == improved(38).draft.cases == 20
    assert improved(40).tuning.cases == 20


def wavering(steady):
    """Always on the right side of the pass mark. It holds still only where `steady(case)`."""
    asked = Counter()

    def judge(case):
        asked[str(case)] += 1
        return {"tone": (1 if "rude" in case["output"] else 7.5) + (0 if steady(case) else asked[str(case)] % 3)}

    return judge


def test_a_change_that_narrows_the_spread_is_confirmed_on_the_holdout(cli):
    told = []
    judge = wavering(lambda case: "manners" in case["rubric"])
    report = trueup.improve(cases(), {"criteria": [SCALED]}, judge, editor=lambda asked: told.append(asked) or MANNERS)
    assert (report.improved, report.exit_code, report.gain.state) == (True, 0, "waived")
    assert report.spread.before > 0.5 and (report.spread.after, report.spread.narrowed.value) == (0, 1)
    assert report.changes[0].item == "tone" and "highest trial" in told[0]["input"]
    assert "Spread on 20 of them" in cli("report").out


def test_steadiness_that_holds_only_on_the_tuning_cases_is_not_confirmed():
    held = [case | {"role": "holdout" if n >= 20 else None} for n, case in enumerate(cases())]
    judge = wavering(lambda case: "manners" in case["rubric"] and int(case["output"].split()[1]) < 20)
    report = trueup.improve(held, {"criteria": [SCALED]}, judge, editor=lambda _: MANNERS)
    assert report.changes and report.spread and not report.improved


def test_one_score_for_all_work_is_not_kept_for_its_steadiness():
    unsteady = wavering(lambda case: False)

    def judge(case):
        return {"tone": 1} if "manners" in case["rubric"] else unsteady(case)

    report = trueup.improve(cases(), {"criteria": [SCALED]}, judge, editor=lambda _: MANNERS, iterations=1)
    assert report.tried and not report.changes


def test_with_no_editor_a_bare_scale_is_given_levels(monkeypatch):
    judge = wavering(lambda case: "- 10: no fault" in case["rubric"])

    def reply(number, body):
        system, user = (message["content"] for message in body["messages"])
        return json.dumps({"tone": {"score": judge({"rubric": system, "output": user})["tone"]}})

    with ScriptedServer(reply) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        report = trueup.improve(cases(4), {"criteria": [SCALED]}, "openai:gpt-4o-mini", concurrency=1)
    assert report.changes[0].edit.startswith("say what earns each score of tone (narrows the spread from")


@pytest.mark.parametrize(
    ("scale", "scores"), [([0, 10], "0 3 5 8 10"), ([1, 3], "1 2 3"), ([0, 1], "0 0.25 0.5 0.75 1")]
)
def test_stock_levels_lie_on_the_criterions_scale(scale, scores):
    (move,) = level_moves(Rubric.model_validate({"criteria": [SCALED | {"scale": scale}]}))
    assert list(move.revisions[0].rubric.criteria[0].levels) == scores.split()
