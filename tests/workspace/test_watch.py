import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.armed_project import SETTINGS, arm, calls, set_mood
from support.corpora import labelled
from support.scripted_server import Answer, ScriptedServer, user_text

import trueup

AUDIT_ALL = "[audit]\npasses = 1\nfails = 1\n"


def signal(report, source="corpus", error="false_fail"):
    return next(s for s in report.pairs[0].signals if (s.source, s.error) == (source, error))


def test_a_steady_judge_stays_armed_and_goes_round_its_corpus_with_new_draws(cli):
    arm()
    for _ in range(5):
        assert cli("watch").code == 0
    assert Counter(Counter(calls()).values()) == {2: 50, 1: 50}
    assert signal(trueup.watch(sample=0)).n == 100
    assert trueup.report().kind == "scoring"


def test_a_rise_in_false_fails_disarms_for_good(cli):
    arm()
    set_mood(false_fails=25)
    while (ran := cli("watch")).code == 0:
        assert sum("good" in call for call in calls()) < 100
    assert (ran.code, "DISARMED" in ran.out) == (1, True)
    set_mood()
    trueup.repeat()
    (pair,) = trueup.status().pairs
    assert not pair.armed and "false fails are at" in pair.reason
    assert trueup.gate("bad answer 2").passed
    assert cli("watch").code == 3


def test_a_judge_that_lets_everything_through_is_disarmed():
    arm()
    set_mood(misses=100)
    assert "misses are at 100%" in trueup.watch().pairs[0].reason


def test_audits_disarm_a_judge_that_is_steady_on_its_corpus_whatever_the_file_now_says():
    arm(AUDIT_ALL)
    Path("trueup.toml").write_text(SETTINGS + "[bars]\nfalse_fail = {target = 0.9, floor = 0.9}\n[audit]\nfails = 1e-9")
    attempts = [trueup.gate(f"good answer {n} tricky").attempt for n in range(10)]
    assert trueup.watch(sample=3).pairs[0].armed
    for attempt in attempts:
        trueup.audit(attempt, "accepted")
    report = trueup.watch(sample=0)
    assert (report.exit_code, signal(report, "audit").rate, signal(report).rate) == (1, 1, 0)


def test_a_run_cut_short_loses_nothing_and_runs_at_once_count_each_turn_once():
    arm()
    stopped = trueup.watch(budget=0.075)
    assert (stopped.exit_code, stopped.pairs[0].armed, len(calls())) == (4, True, 7)
    resumed = trueup.watch()
    assert signal(resumed).n + signal(resumed, error="false_pass").n == len(calls())
    set_mood(seconds=0.1)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: trueup.watch(sample=6), range(2)))
    assert signal(trueup.watch(sample=0)).n == len({call for call in calls() if "good" in call})


def test_answers_without_a_verdict_are_no_evidence_either_way():
    arm()
    set_mood(reply="I would rather not say")
    report = trueup.watch()
    assert (report.exit_code, report.pairs[0].armed, signal(report).n) == (3, True, 0)


def test_another_model_disarms(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    model = ["m-1"]

    def script(_, body):
        verdict = "pass" if "good answer" in user_text(body) else "fail"
        return Answer(f'{{"reason": "r", "verdict": "{verdict}"}}', model=model[0])

    with ScriptedServer(script) as server:
        Path("r.md").write_text("Pass what is right.")
        settings = f"rubric = 'r.md'\njudge = 'j'\n[judges.j]\nspec = 'openai:m'\nbase_url = '{server.openai_url}'"
        Path("trueup.toml").write_text(settings)
        trueup.capture("first", cases=labelled(60))
        trueup.score_corpus()
        trueup.repeat()
        assert trueup.watch(sample=3).passed
        model[0] = "m-2"
        assert trueup.watch(sample=3).exit_code == 1
    assert "m-2" in trueup.status().pairs[0].reason


@pytest.mark.sqlite
def test_nothing_to_watch_is_not_a_pass(cli):
    assert cli("watch").code == 3 and not Path(".trueup").exists()
    arm()
    assert cli("watch", "--stage", "other").code == 3
    assert cli("watch", "--sample", -1).code == 2
    trueup.certificate()
    shutil.rmtree(".trueup")
    ran = cli("watch")
    assert (ran.code, "does not hold the certificate's corpus" in ran.out) == (3, True)
