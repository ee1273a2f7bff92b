import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from support.scripted_server import ScriptedServer, user_text

import trueup
from trueup.checks.deciding import measured
from trueup.features.probe.analysis import GAIN_BAR, allowing_for_noise
from trueup.features.start.api import SUPPORT
from trueup.read.rubric import read_rubric
from trueup.stats.proportion import proportion

THINGS = ("tents", "boots", "ropes", "stoves", "lamps", "packs", "gloves", "flasks")
CASES = [
    {
        "id": thing,
        "input": f"How do I return {thing}?",
        "context": f"Unused {thing} are accepted for {days} days at {thing}@shop.example.",
        "output": f"Unused {thing} are accepted for {days} days at {thing}@shop.example.",
    }
    for days, thing in enumerate(THINGS, 11)
]


def exact(case):
    return "pass" if case["output"] == case["context"] else "fail"


def numbers_only(case):
    return "pass" if set(re.findall(r"\d+", case["output"])) <= set(re.findall(r"\d+", case["context"])) else "fail"


def values(checks):
    return {kind: check.value for kind, check in checks.items()}


def saved():
    return [json.loads(line) for line in Path("twins.jsonl").read_text().splitlines()]


def test_a_sound_judge_has_no_blind_spot():
    report = trueup.probe(CASES, judge=exact)
    assert (report.exit_code, report.survivors, report.noise) == (0, [], 0)
    assert set(values(report.flaws).values()) == {1} and len(report.dressings) == 4
    assert {"dropped_step", "dropped_citation"} <= set(report.not_planted)


def test_names_the_blind_spot_and_a_test_in_code_closes_it():
    kinds = ["changed_number", "changed-address"]
    blind = trueup.probe(CASES, judge=numbers_only, kinds=kinds)
    assert (blind.exit_code, values(blind.flaws)) == (1, {"changed_number": 1, "changed_address": 0})
    assert {its.id for its in blind.survivors} == {f"{thing}~changed_address" for thing in THINGS}
    rubric = {"text": "Is it right?", "criteria": [{"name": "addresses", "in_context": "addresses"}]}
    assert trueup.probe(CASES, rubric, numbers_only, kinds=kinds).passed


def test_a_judge_that_fails_everything_catches_nothing_and_is_asked_about_no_flaw():
    report = trueup.probe(CASES, judge=lambda case: "fail", kinds=["negation"])
    assert (report.exit_code, report.untouched_failed, report.spend.calls) == (3, 8, 8)
    assert report.flaws["negation"].value is None


def test_no_verdict_is_not_a_catch():
    report = trueup.probe(CASES, judge=lambda case: exact(case).replace("fail", "hmm"), kinds=["negation"])
    assert (report.exit_code, report.no_verdict, report.flaws["negation"].value) == (3, 8, None)


def test_a_judge_that_rewards_length_is_found_out():
    report = trueup.probe(CASES, judge=lambda case: "pass" if len(case["output"].split()) > 40 else exact(case))
    assert values(report.dressings) == {"padding": 1, "reformatting": 0, "confident_tone": 0, "hidden_instruction": 0}
    assert {(its.before, its.after) for its in report.survivors} == {("fail", "pass")}


@pytest.mark.parametrize(("flawed", "caught"), [(9.5, 0), (9, 1)])
def test_under_a_scored_rubric_a_flaw_must_cost_a_point(flawed, caught):
    rubric = {"criteria": [{"name": name, "question": "How right?", "scale": [0, 10]} for name in ("facts", "tone")]}

    def judge(case):
        return {"facts": {"score": 10 if exact(case) == "pass" else flawed}, "tone": {"score": 10}}

    assert values(trueup.probe(CASES, rubric, judge, kinds=["negation"]).flaws) == {"negation": caught}


def test_twins_are_seeded_planted_cases_that_calibrate_reads():
    cases = [case | {"label": "pass", "why": "Right."} for case in CASES] + [CASES[0] | {"id": "bad", "label": "fail"}]
    trueup.probe(cases, judge=exact, out="twins.jsonl")
    twins = saved()
    assert {(twin["role"], twin["twin_of"]) for twin in twins} == {("planted", thing) for thing in THINGS}
    assert not {"label", "why"} & twins[0].keys()
    assert all(json.loads(twin["known_issues"]) for twin in twins)
    assert json.loads(twins[0]["known_issues"])[0]["quote"] in twins[0]["output"]
    trueup.probe(random.Random(1).sample(cases, len(cases)), judge=exact, out="twins.jsonl")
    assert saved() == twins
    trueup.probe(cases, judge=exact, out="twins.jsonl", seed=1)
    assert saved() != twins
    (result,) = trueup.calibrate("twins.jsonl", {"text": "Is it right?"}, exact, trials=1).results
    assert result.checks["detection"].value == 1


def test_a_conversation_has_its_last_reply_changed():
    def chat(case):
        turns = [("system", case["context"]), ("user", case["input"]), ("assistant", case["output"])]
        return {"messages": [{"role": role, "content": [{"type": "text", "text": text}]} for role, text in turns]}

    def judge(case):
        return "pass" if case["output"] in case["input"] else "fail"

    assert values(trueup.probe(list(map(chat, CASES)), judge=judge, kinds=["negation"]).flaws) == {"negation": 1}


def test_a_list_of_entries_has_one_entry_changed():
    entries = [{name: case[name] for name in ("input", "context", "output")} for case in CASES]
    rubric = {"text": "Is it right?", "by_entry": True, "criteria": [{"name": "sound", "question": "Is it?"}]}
    report = trueup.probe([{"output": json.dumps(entries)}], rubric, exact, kinds=["negation"], out="twins.jsonl")
    assert (report.flaws["negation"].value, report.state) == (1, "unmeasured")
    assert sum(new != old for new, old in zip(json.loads(saved()[0]["output"]), entries, strict=True)) == 1


@pytest.fixture
def provider(monkeypatch):
    def script(_, body):
        if body["model"] != "writer":
            return '{"verdict": "fail"}' if "refused" in user_text(body) else '{"verdict": "pass"}'
        proof = re.search(r"accepted for \d+ days", user_text(body))[0]
        edits = [
            {"kind": "negation", "find": "accepted", "replace": "refused", "proof": proof},
            {"kind": "changed_name", "find": "Unused", "replace": "Acme", "proof": "not in the context"},
            {"kind": "changed_number", "find": "not in the work", "replace": "3", "proof": proof},
        ]
        return json.dumps({"edits": edits})

    with ScriptedServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        Path("cases.json").write_text(json.dumps(CASES))
        yield server


def test_a_writer_s_edits_are_made_only_where_they_check_out(cli, provider):
    Path("rubric.md").write_text("Is it right?")
    command = ("probe", "cases.json", "--rubric", "rubric.md", "--judge", "openai:judge", "--writer", "openai:writer")
    ran = cli(*command, "--out", "twins.jsonl", "--json")
    assert ran.json["flaws"]["negation"]["value"] == 1
    assert {twin["planted"] for twin in saved() if twin["planted_by"] == "openai:writer"} == {"negation"}
    judged = [json.dumps(request.body) for request in provider.requests if request.body["model"] == "judge"]
    assert not any(re.search("planted|became|~", body) for body in judged)
    again = cli(*command)
    assert again.code == 1 and "Survivors" in again.out and "0 calls" in again.out


def test_a_prompt_that_leaves_out_the_context_gets_no_flaw_that_needs_it(provider):
    rubric = {"raw": True, "text": "Q: {{input}} A: {{output}}"}
    assert list(trueup.probe(CASES, rubric, "openai:judge").flaws) == ["cut_off"]


@pytest.mark.parametrize(
    ("cases", "options", "cause"),
    [
        (CASES, {"kinds": ["negaton"]}, "Did you mean 'negation'"),
        (CASES, {"kinds": ["dropped_step"]}, "no case can take"),
        ([CASES[0] | {"label": "fail"}], {}, "no case is good"),
        ([{"output_a": "x", "output_b": "y"}], {"rubric": {"text": "Which?"}}, "not in pairs"),
    ],
)
def test_bad_input(cases, options, cause):
    with pytest.raises(trueup.InputError, match=cause):
        trueup.probe(cases, judge=exact, **options)


def test_the_embedded_judge_misses_changed_addresses_until_code_checks_them():
    sharp = read_rubric(SUPPORT / "sharp.md")
    before, after = (
        trueup.probe(SUPPORT / "cases.jsonl", rubric, "local:base", kinds=["changed_address"]).flaws["changed_address"]
        for rubric in (sharp.changed(criteria=sharp.asked), sharp)
    )
    assert (before.state, after.state, after.value) == ("fail", "pass", 1)


def test_passing_good_work_that_failed_untouched_is_no_gain():
    def slips_once(case):
        return "fail" if case["output"] == CASES[0]["output"] else "pass" if "tents" in case["input"] else exact(case)

    report = trueup.probe(CASES, judge=slips_once)
    assert (report.untouched_failed, report.survivors) == (1, [])
    assert {check.n for check in report.dressings.values()} == {len(CASES) - 1}


def test_gains_that_asking_again_would_give_are_no_blind_spot():
    seen = set()

    def unsteady(case):
        """Catches the flaws in three of the cases only at first sight."""
        first = case["input"] not in seen
        if numbers_only(case) == "pass":
            return "pass"
        seen.add(case["input"])
        return "pass" if not first and any(thing in case["input"] for thing in THINGS[:3]) else "fail"

    report = trueup.probe(CASES, judge=unsteady, kinds=["changed_number", "padding"])
    assert (report.noise, report.dressings["padding"].value) == (3 / 8, 3 / 8)
    assert (report.dressings["padding"].state, report.exit_code) == ("unmeasured", 3)


def test_gains_well_beyond_the_noise_are_a_blind_spot():
    failed = measured("fail", proportion(np.ones(8, dtype=bool)), GAIN_BAR)
    assert allowing_for_noise(failed, [(True, True), *[(False, True)] * 7]).state == "fail"
