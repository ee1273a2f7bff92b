import shutil
from pathlib import Path

import pytest
from support.corpora import labelled, write
from support.scripted_server import Answer, ScriptedServer, user_text

import trueup
from trueup.domain import answering
from trueup.domain.voting import outcome

# `a` is wrong on every 10th case and `b` on every 9th, so they differ on 20 of 100 and are both wrong on 2.
MEMBERS = """\
def verdict(case, wrong_every):
    number = int(case["output"].split()[2])
    return "pass" if ("good" in case["output"]) != (number % wrong_every == 0) else "fail"

a = lambda case: verdict(case, 10)
b = lambda case: verdict(case, 9)
dear = lambda case: "pass" if "good" in case["output"] else "fail"
mute = lambda case: "I cannot say"
"""
SETTINGS = """\
judge = "tiered"
[judges.tiered]
spec = "cascade:a, b, dear"
[judges.a]
spec = "python:members:a"
family = "gpt"
price = {call = 0.001}
[judges.b]
spec = "python:members:b"
family = "claude"
price = {call = 0.001}
[judges.dear]
spec = "python:members:dear"
family = "gpt"
price = {call = 0.04}
"""
ONCE = {"trials": 1, "full": True}
DIFFER = sum((n % 10 == 0) != (n % 9 == 0) for n in range(100))


@pytest.fixture(autouse=True)
def project():
    Path("members.py").write_text(MEMBERS)
    Path("trueup.toml").write_text(SETTINGS)


@pytest.mark.parametrize(
    ("rule", "votes", "ordered", "expected"),
    [
        ("panel", ["pass", "fail", "pass"], False, "pass"),
        ("panel", ["pass", "pass", None], False, "pass"),
        ("panel", ["pass", None, None], False, None),
        ("panel", ["pass", "fail", None], False, None),
        ("panel", ["pass", "fail", "fail", "pass"], False, None),
        ("panel", ["red", "green", "blue"], False, None),
        ("panel", ["10", "2", "9"], True, "9"),
        ("panel", ["1", "3", "3", "4"], True, "3"),
        ("panel", ["1", "2", None], True, None),
        ("cascade", ["pass", "pass", "fail"], False, "pass"),
        ("cascade", ["pass", None, "fail"], False, "fail"),
        ("cascade", [None, None, "fail"], False, "fail"),
        ("cascade", ["pass", "fail", None], False, None),
    ],
)
def test_the_rules(rule, votes, ordered, expected):
    assert outcome(rule, votes, ordered) == expected


def test_a_cascade_pays_for_the_dear_judge_only_where_the_others_differ():
    report = trueup.calibrate(labelled(), **ONCE)
    (result,) = report.results
    assert (report.spend.calls, report.spend.usd) == (200 + DIFFER, pytest.approx(0.2 + 0.04 * DIFFER))
    assert result.figures["agreement"] == 0.98
    assert result.figures["usd_per_1000"] == pytest.approx(10 * report.spend.usd)
    assert result.notes == [f"dear was needed for {DIFFER} of 100 answers."]
    panel = trueup.calibrate(labelled(), judge="panel:a,b,dear", **ONCE)
    assert (panel.spend.calls, panel.results[0].figures["agreement"]) == (100 - DIFFER, 0.98)
    assert panel.results[0].fingerprint != result.fingerprint


def test_a_tie_is_no_verdict_and_a_silent_member_is_named():
    tied, muted, nested = trueup.calibrate(
        labelled(), judge=["panel:a,b", "panel:a,dear,python:members:mute", "panel:tiered,dear"], **ONCE
    ).results
    assert (tied.causes, tied.checks["decided_rows"].state) == ({"tie": DIFFER}, "fail")
    assert muted.causes == {"unreadable": 10}
    assert "python:members:mute gave no verdict on 100 of its 100 answers." in muted.notes
    assert nested.causes == {"tie": 2}


def test_a_dry_run_counts_the_last_judge_until_the_ledger_can_tell():
    def estimates():
        return {cost.judge: (cost.calls, cost.if_split) for cost in trueup.estimate(labelled(), **ONCE).estimates}

    assert estimates() == {"a": (100, 0), "b": (100, 0), "dear": (100, 100)}
    with pytest.raises(trueup.InputError, match=r"about \$8.40"):
        trueup.calibrate(labelled(), trials=2, full=True)
    trueup.calibrate(labelled(), judge=["a", "b"], **ONCE)
    assert estimates() == {"a": (0, 0), "b": (0, 0), "dear": (DIFFER, 0)}


def test_the_budget_caps_a_cascade_and_the_same_command_resumes_it():
    cut = trueup.calibrate(labelled(), budget=0.3, **ONCE)
    assert cut.exit_code == 4 and cut.spend.usd <= 0.3 + 1e-9
    assert cut.spend.calls + trueup.calibrate(labelled(), **ONCE).spend.calls == 200 + DIFFER


@pytest.mark.parametrize(("author", "state"), [("claude-3", "unmeasured"), ("gpt-4o", "unmeasured"), ("llama", "pass")])
def test_work_by_any_members_family_is_the_panels_own(author, state):
    result, _ = trueup.calibrate(labelled(author=author), judge=["tiered", "a"], **ONCE).results
    assert (result.family, result.checks["self_preference"].state) == ("anthropic + openai", state)


def test_under_a_scored_rubric_the_median_members_scores_stand():
    Path("scorers.py").write_text(
        "".join(f"s{score} = lambda case: {{'tone': {{'score': {score}}}}}\n" for score in (2, 8, 10))
    )
    rubric = {"criteria": [{"name": "tone", "question": "Is it kind?", "scale": [0, 10], "weight": 1}]}
    spec = "panel:python:scorers:s10,python:scorers:s2,python:scorers:s8"
    (row,) = trueup.judge(labelled(1), rubric, spec).verdicts
    assert (row["verdict"], row["score"]) == ("pass", 8)


def test_a_cascade_is_armed_certified_gated_and_watched_and_a_changed_member_ends_that(cli):
    trueup.capture("first", cases=labelled(200))
    trueup.score_corpus(budget=5)
    assert trueup.repeat(budget=5).pairs[0].armed
    assert trueup.watch(budget=5).pairs[0].armed
    trueup.certificate()
    shutil.rmtree(".trueup")
    agreed, split = trueup.gate("bad answer 2"), trueup.gate("good answer 27")
    assert (agreed.sent_back, agreed.spend.calls) == (True, 2)
    assert (split.armed, split.decision, split.spend.calls) == (True, "pass", 3)
    Path("trueup.toml").write_text(SETTINGS.replace("members:dear", "members:mute"))
    verified = cli("certificate", "verify")
    assert verified.code == 1 and "judge changed" in verified.out


def test_each_seat_is_bound_to_the_model_that_answered_there():
    def record(name, model):
        rows = [{"id": c["id"], "judge": model, "verdict": c["label"], "reason": name} for c in labelled()]
        return f"replay:{write(name, rows)}"

    spec = f"panel:{record('one.csv', 'small-1')},{record('two.csv', 'large-1')}"
    (result,) = trueup.calibrate(labelled(), judge=spec, full=True).results
    assert (result.models, result.notes) == (["[1] small-1", "[2] large-1"], [])
    assert answering.mixed([*result.models, "[2] large-2"])
    for answered, stranger in [
        (["small-1", "large-1"], None),
        (["small-1", None], None),
        (["small-1", "large-1", "never-needed-before"], None),
        (["small-1", "large-2"], "[2] large-2"),
        (["large-1", "large-1"], "[1] large-1"),
    ]:
        assert answering.stranger(answering.seated(answered), result.models) == stranger
    assert answering.seated(["x", answering.seated(["y", "z"])]) == "[1] x + [2][1] y + [2][2] z"


@pytest.mark.parametrize(
    ("settings", "spec", "message"),
    [
        ("", "panel:a", "needs 2 judges"),
        ("", "cascade:a,dear", "needs 3 judges"),
        ("", "panel:a,b,python:members:a", "one judge twice"),
        ("", "panel:a,b,nobody", "'nobody' is not a judge"),
        ('[judges.loop]\nspec = "panel:a,loop"', "loop", "a member of itself"),
        ('[judges.warm]\nspec = "panel:a,b"\ntemperature = 1', "warm", "judges.warm.temperature"),
    ],
)
def test_a_bad_spec_gets_one_message(cli, settings, spec, message):
    Path("trueup.toml").write_text(SETTINGS + settings)
    ran = cli("calibrate", write("cases.csv", labelled()), "--judge", spec)
    assert ran.code == 2 and message in ran.err


def test_another_model_behind_the_last_judge_disarms_the_cascade_when_it_answers():
    snapshot = ["gpt-4o-2024-08-06"]

    def script(number, body):
        return Answer("pass" if "good" in user_text(body) else "fail", model=snapshot[0])

    with ScriptedServer(script) as server:
        hosted = f'spec = "openai:gpt-4o"\nbase_url = "{server.openai_url}"'
        Path("trueup.toml").write_text('rubric = "r.md"\n' + SETTINGS.replace('spec = "python:members:dear"', hosted))
        Path("r.md").write_text("Pass a good answer.")
        trueup.capture("first", cases=labelled(100))
        trueup.score_corpus(budget=5)
        assert trueup.repeat(budget=5).pairs[0].arming.models == ("[3] gpt-4o-2024-08-06",)
        snapshot[0] = "gpt-4o-2024-11-20"
        assert trueup.gate("bad answer 2").sent_back
        swapped = trueup.gate("bad answer 10")
    assert not swapped.sent_back and "[3] gpt-4o-2024-11-20" in swapped.unarmed_because
