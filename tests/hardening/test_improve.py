import json
import random
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from support.scripted_server import ScriptedServer

import trueup
from trueup.backends.local.backend import LocalBackend
from trueup.checks.truth import Truth
from trueup.domain.corpus import Corpus
from trueup.domain.exchange import Reply
from trueup.domain.scale import Scale
from trueup.features.improve.split import split
from trueup.project import leakage
from trueup.project.project import Project
from trueup.read.rubric import read_rubric

RUBRIC = Path("rubric.md")
VAGUE = "---\nowner: support  # theirs\n---\nIs this a good answer?\n"


def answers(count=80, start=0, **more):
    """Every second answer is rude, and is labelled fail for it."""
    return [
        {
            "id": f"c{n}",
            "output": f"reply-{n:03} is {'rude' if n % 2 else 'kind'}",
            "label": "fail" if n % 2 else "pass",
        }
        | {name: value(n) for name, value in more.items()}
        for n in range(start, start + count)
    ]


def save(cases):
    Path("cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    return "cases.jsonl"


class Model:
    """As a judge it fails rudeness only when the rubric speaks of manners. As an editor it follows a script."""

    def __init__(self):
        self.edits = [{"move": "tighten", "criterion": "", "wording": ["Mind the manners."]}]
        self.to_editor, self.judged, self.fails = [], [], lambda system, user: "manners" in system and "rude" in user
        self.matched, self.reason = [], lambda system: "It is rude."

    def __call__(self, number, body):
        system, user = (message["content"] for message in body["messages"])
        keys = body["response_format"]["json_schema"]["schema"]["properties"]
        if "move" in keys:
            self.to_editor.append(system + user)
            return json.dumps(self.edits[min(len(self.to_editor), len(self.edits)) - 1])
        if "Known fault" in system:
            self.matched.append(user)
            return json.dumps({"reason": "", "verdict": "pass" if user.count("rude") == 2 else "fail"})
        self.judged.append(re.search(r"reply-\d+", user)[0])
        answer = {"reason": self.reason(system), "verdict": "fail" if self.fails(system, user) else "pass"}
        return json.dumps(answer if "verdict" in keys else dict.fromkeys(keys, answer))


@pytest.fixture
def model():
    model = Model()
    with ScriptedServer(model) as server:
        Path("trueup.toml").write_text(
            f'judge = "m"\nrubric = "rubric.md"\n[judges.m]\nspec = "openai:m"\nbase_url = "{server.openai_url}"\n'
            "price = {call = 0.001}\n"
        )
        RUBRIC.write_text(VAGUE)
        yield model


def exposed(cases, rubric):
    with Project() as project:
        return leakage.exposed_cases(project.ledger, Corpus(pl.DataFrame(cases)), read_rubric(rubric)).to_list()


def test_an_editors_change_is_confirmed_and_no_holdout_text_reaches_it(cli, model):
    cases = answers(role=lambda n: "Hold-out" if n >= 40 else None, why=lambda n: "a private note")
    model.edits.insert(0, {"move": "add", "wording": ["Does {{why}} approve?"]})
    ran = cli("improve", save(cases), "--editor", "m", "--json")
    report = ran.json
    assert (ran.code, report["improved"], report["rubric"]) == (0, True, "rubric.improved.md")
    assert (report["holdout"]["before"]["kappa"], report["holdout"]["after"]["kappa"]) == (0, 1)
    assert report["changes"][0]["miss"] == "the judge said pass on 20 of 20 cases labelled fail"
    shown = re.findall(r"reply-(\d+)", "".join(model.to_editor))
    assert shown and all(int(number) < 40 for number in shown)
    assert "private" not in "".join(model.to_editor)
    assert RUBRIC.read_text() == VAGUE
    assert Path("rubric.improved.md").read_text() == VAGUE + "\nMind the manners.\n"

    assert exposed(cases, "rubric.improved.md") == [True] * 40 + [False] * 40
    assert exposed(cases, {"text": "Written later, by hand."}) == [True] * 40 + [False] * 40
    assert not any(exposed(cases, RUBRIC))

    ran = cli("improve", "cases.jsonl", "--editor", "m", "--apply")
    assert "IMPROVED" in ran.out and "+Mind the manners." in ran.out and " 0 calls" in ran.out
    assert (RUBRIC.read_text(), Path("rubric.original.md").read_text()) == (VAGUE + "\nMind the manners.\n", VAGUE)


def test_a_spent_holdout_stays_spent_under_any_seed_or_id(model):
    assert trueup.improve(answers(), editor="m").improved
    renamed = [case | {"id": f"new-{case['id']}"} for case in answers()]
    report = trueup.improve(renamed, editor="m", seed=1)
    assert (report.improved, report.exit_code, report.spend.calls) == (False, 3, 0)
    assert "80 cannot be held out" in report.notes[0]
    assert trueup.improve(answers(120), editor="m").holdout.cases == 40


def test_a_rubric_known_before_is_still_barred_from_the_cases_it_was_tuned_on(model):
    cases, same = answers(), {"text": "Is this a good answer?\n\nMind the manners."}
    trueup.judge(cases[:1], same)
    trueup.improve(cases, editor="m")
    assert sum(exposed(cases, same)) == 40


def test_a_change_that_only_fits_the_tuning_cases_is_overfit(model):
    model.fails = lambda system, user: "manners" in system and bool(re.search(r"reply-0[0-3]\d is rude", user))
    report = trueup.improve(answers(role=lambda n: "holdout" if n >= 40 else None), editor="m", apply=True)
    assert (report.stop, report.improved, report.exit_code, RUBRIC.read_text()) == ("overfit", False, 1, VAGUE)


@pytest.mark.parametrize(("iterations", "stop"), [(2, "cap"), (6, "stalled")])
def test_useless_changes_are_dropped_early_and_spend_no_holdout(model, iterations, stop):
    model.edits = [{"move": "add", "wording": ["Is it short?"]}]
    report = trueup.improve(answers(160), editor="m", iterations=iterations)
    assert (report.stop, report.improved, report.holdout) == (stop, False, None)
    assert {attempt.cases for attempt in report.tried} == {40}
    assert len(set(model.judged)) == 80


def test_a_change_that_breaks_a_control_is_not_kept(model):
    expert = {"id": "expert", "output": "reply-999 quotes a rude customer", "role": "expert_reference"}
    report = trueup.improve([*answers(), expert], editor="m", iterations=1)
    assert not report.improved
    assert "breaks a control" in report.notes[0]


def test_known_issues_stand_in_for_labels(model):
    cases = answers(known_issues=lambda n: "It is rude." if n % 2 else None, label=lambda n: None)
    assert trueup.improve(cases, editor="m").holdout.after.false_pass == 0


def test_a_finding_about_something_else_does_not_count_as_the_known_issue(model):
    model.fails = lambda system, user: "rude" in user
    model.reason = lambda system: "So rude." if "manners" in system else "Too short."
    cases = answers(40, known_issues=lambda n: "It is rude." if n % 2 else None, label=lambda n: None)
    report = trueup.improve(cases, editor="m")
    assert (report.improved, report.holdout.before.false_pass, report.holdout.after.false_pass) == (True, 1, 0)
    assert len(model.matched) == len(set(model.matched)) <= 3


def test_a_catalogue_tunes_the_detection_of_work_that_already_fails_for_another_reason(model):
    sections = (f"## c{n}\n\n- Rude. Detection target: Tone capped at 5.\n\n" for n in range(1, 40, 2))
    Path("known-issues.md").write_text("".join(sections))

    def judge(case):
        rude = "rude" in case["output"]
        return {"facts": {"score": 10 - 10 * rude}, "tone": {"score": 10 - 8 * (rude and "manners" in str(case))}}

    rubric = {"criteria": [{"name": n, "question": "Fine?", "scale": [0, 10]} for n in ("facts", "tone")]}
    edit = {"move": "tighten", "criterion": "tone", "wording": ["Mind the manners."]}
    cases = answers(40, label=lambda n: None)
    report = trueup.improve(cases, rubric, judge, known_issues="known-issues.md", editor=lambda _: edit)
    assert (report.improved, report.holdout.before.false_pass, report.holdout.after.false_pass) == (True, 1, 0)


def test_a_change_that_unsettles_the_scores_is_not_kept(model):
    chance = random.Random(0)

    def judge(case):
        low = 7.5 - 7.5 * ("rude" in case["output"])
        return {"tone": {"score": low + 2.5 * chance.random() if "manners" in str(case) else 10}}

    cases = answers(40, known_issues=lambda n: "It is rude." if n % 2 else None)
    rubric = {"criteria": [{"name": "tone", "question": "Fine?", "scale": [0, 10]}]}
    report = trueup.improve(cases, rubric, judge, editor=lambda _: model.edits[0], iterations=1)
    assert not report.improved and "widens the spread from 0.00" in report.notes[0]


def test_a_judge_that_gives_no_verdict_is_named_as_the_cause(model):
    report = trueup.improve(answers(40), RUBRIC, lambda case: "Hmm.")
    assert (report.stop, report.exit_code) == (None, 3)
    assert "20 of 20 answers on the tuning cases hold no verdict" in report.notes[0]


def test_corrected_examples_come_from_the_tuning_cases(model):
    model.fails = lambda system, user: "is rude" in system and "rude" in user
    report = trueup.improve(answers(role=lambda n: "holdout" if n >= 40 else None))
    examples = read_rubric(report.rubric).examples
    assert report.tuning.after.kappa == 1
    assert report.improved and all(e.output < "reply-040" and e.verdict == "fail" for e in examples)


def test_the_user_can_be_the_editor(cli, model):
    cases = save(answers())
    ran = cli("improve", cases, "--editor", "user")
    assert ran.code == 3 and "said pass on 20 of 20" in ran.out
    RUBRIC.write_text("Is it short?")
    assert "Your last edit was not kept" in cli("improve", cases, "--editor", "user").out
    RUBRIC.write_text("Has it manners?")
    report = trueup.improve(cases, RUBRIC, editor="user")
    assert (report.improved, report.rubric, report.iterations) == (True, "rubric.md", 2)


def test_when_the_users_edits_gain_nothing_the_original_is_handed_back(model):
    trueup.improve(answers(), editor="user")
    RUBRIC.write_text("Is it short?")
    trueup.improve(answers(), editor="user")
    report = trueup.improve(answers(), editor="user", no_edit=True)
    assert (report.improved, Path(report.rubric).read_text(), RUBRIC.read_text()) == (False, VAGUE, "Is it short?")


def test_a_budget_cuts_it_short_and_no_call_is_paid_twice(model):
    first = trueup.improve(answers(), editor="m", budget=0.1505)
    assert (first.exit_code, first.improved, first.spend.calls) == (4, False, 150)
    second = trueup.improve(answers(), editor="m")
    assert (second.improved, second.spend.reused) == (True, 150)


@pytest.mark.parametrize(
    ("edit", "asked"),
    [
        ({"move": "split", "criterion": "Tone", "wording": ["Calm?", "Good manners?"]}, ["Calm?", "Good manners?"]),
        ({"move": "add", "wording": ["Good manners?"]}, ["Fine?", "Good manners?"]),
        ({"move": "deduct", "criterion": "tone", "wording": ["bad manners"]}, ["Fine?"]),
    ],
)
def test_each_move_of_the_editor_on_a_scored_rubric(model, edit, asked):
    model.edits = [edit]
    report = trueup.improve(answers(40), {"criteria": [{"name": "tone", "question": "Fine?", "weight": 1}]}, editor="m")
    assert [criterion.question for criterion in read_rubric(report.rubric).criteria] == asked


@pytest.fixture
def local(monkeypatch):
    """The local judge's backend, with the probability of yes given by `local.yes(prompt)`."""

    class Script:
        yes = None

    async def start(self):
        pass

    async def send(self, request):
        yes = Script.yes(request.user)
        return Reply(json.dumps({"yes": yes, "no": 1 - yes}), usd=0.0)

    monkeypatch.setattr(LocalBackend, "start", start)
    monkeypatch.setattr(LocalBackend, "send", send)
    return Script


def test_a_fitted_threshold_costs_no_call(local):
    local.yes = lambda prompt: 0.6 if "rude" in prompt else 0.9
    report = trueup.improve(answers(), {"text": "Good?"}, "local:base")
    assert 0.6 < read_rubric(report.rubric).threshold < 0.9
    assert report.spend.calls == 80


def test_a_stock_criterion_replaces_a_question_that_tells_nothing(local):
    local.yes = lambda prompt: 0.1 if prompt.startswith("Premise") and "rude" in prompt else 0.9
    report = trueup.improve(answers(context=lambda n: f"about reply-{n:03}"), {"text": "Good?"}, "local:base")
    assert [criterion.name for criterion in read_rubric(report.rubric).criteria] == ["grounded_in_context"]


def test_weights_let_either_of_two_criteria_pass_the_work(local):
    local.yes = lambda prompt: 0.9 if "kind" in prompt and ("Left?" in prompt) == ("odd" in prompt) else 0.1
    cases = [case | {"output": case["output"] + " odd" * (n % 4 == 0)} for n, case in enumerate(answers())]
    report = trueup.improve(cases, {"criteria": ["Left?", "Right?"]}, "local:base")
    assert (report.holdout.after.kappa, len(report.changes)) == (1, 1)
    assert report.changes[0].edit == "fit the weights and the pass mark (mends 20, breaks 0)"


@pytest.mark.parametrize(
    "rubric",
    [
        {"text": "{{output}} Good?", "raw": True},
        {"text": "Good?", "criteria": [{"name": "t", "contains": "reply"}]},
        {"text": "Good?", "criteria": [{"name": "t", "contains": "reply", "weight": 1}]},
        {"criteria": [{"name": "t", "contains": "reply"}]},
        {
            "criteria": [
                {"name": "a", "question": "Good?", "required": True},
                {"name": "b", "question": "B?", "weight": 2},
            ]
        },
        {"criteria": ["Good?", "Fine?"], "guards": [{"cap": 6, "findings": 2}], "tiers": {"pass": 8, "warn": 4}},
    ],
)
def test_every_shape_of_pass_fail_rubric_takes_a_stock_test(local, rubric):
    local.yes = lambda prompt: 0.9
    report = trueup.improve(answers(40, references=lambda n: "kind"), rubric, "local:base")
    assert report.holdout.after.kappa == 1
    assert read_rubric(report.rubric).criteria[-1].holds_reference


@pytest.mark.parametrize(
    ("shape", "good", "bad"),
    [({"classes": ["calm", "cross"]}, "calm", "cross"), ({"scale": [1, 5]}, "5", "2"), ({"pairwise": True}, "a", "b")],
)
def test_other_scales_are_improved_by_an_editor(shape, good, bad):
    def judge(case):
        return bad if "manners" in case["rubric"] and "rude" in case.get("output_a", case.get("output")) else good

    cases = [case | {"label": good if case["label"] == "pass" else bad} for case in answers(40)]
    if "pairwise" in shape:
        sides = {"pass": ("kind", "rude"), "fail": ("rude", "kind")}
        cases = [
            {"input": its["id"], "label": case["label"]}
            | dict(zip(("output_a", "output_b"), sides[its["label"]], strict=True))
            for its, case in zip(answers(40), cases, strict=True)
        ]
    edit = {"move": "tighten", "wording": ["Mind the manners."]}
    assert trueup.improve(cases, {"text": "Good?"} | shape, judge, editor=lambda _: edit).holdout.after.kappa == 1


def test_the_threshold_of_a_teams_own_prompt_is_fitted():
    rubric = {"text": "Rate {{output}}", "raw": True, "parse": {"path": "score", "threshold": 50}}
    report = trueup.improve(answers(40), rubric, lambda case: {"score": 70 if "rude" in case["output"] else 90})
    assert 70 < read_rubric(report.rubric).parse.threshold < 90


def noise_keeps_the_original(local, seed, count=60):
    chance = random.Random(seed)
    local.yes = lambda prompt: random.Random(f"{seed}{prompt}").random()
    cases = [
        {"output": f"{seed} {n} {chance.choice('xy')}", "references": "x", "label": chance.choice(["pass", "fail"])}
        for n in range(count)
    ]
    return not trueup.improve(cases, {"text": "Good?"}, "local:base").improved


def test_noise_labels_keep_the_original(local):
    assert sum(noise_keeps_the_original(local, seed) for seed in range(20)) >= 19


def test_groups_and_repeated_texts_stay_on_one_side():
    frame = pl.DataFrame(answers(300, group=lambda n: f"g{n // 5}", role=lambda n: "planted" if n == 7 else None))
    texts = [f"text {n % 290}" for n in range(300)]
    tuned = np.arange(300) == 100
    parts = split(Truth.of(Corpus(frame), Scale()), texts, tuned, np.zeros(300, bool), seed=3)
    for keys in (frame["group"].to_list(), texts):
        assert {keys[row] for row in parts.tuning}.isdisjoint(keys[row] for row in parts.holdout)
    assert sorted(parts.tuning + parts.holdout) == [n for n in range(300) if n != 7]
    assert 100 in parts.tuning and 140 <= len(parts.holdout) <= 160


def test_too_few_labels_cost_no_call(cli, model):
    ran = cli("improve", save(answers(30)))
    assert (ran.code, model.judged) == (3, [])
    assert "Label at least 10 more" in ran.out
