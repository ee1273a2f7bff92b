"""From a team's history to an armed gate, and back."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.scripted_server import Answer, Fault, ScriptedServer, user_text

import trueup

CERTIFICATE = Path("trueup.certificate.json")


def test_import_capture_score_repeat_send_back_edit_disarm(team, cli):
    Path("bad.txt").write_text("this is BAD")
    gate = ("gate", "--stage", "review", "bad.txt")
    assert cli(*gate, env={"TRUEUP_DB": None}).code == 2  # Neither ledger nor certificate.
    assert cli("attempts", "import", team.write("attempts.jsonl", team.rows(80)), "--json").json["added"] == 80
    corpus = cli("capture", "--name", "first", "--per-pair", 60, "--json").json["corpus"]
    advised = cli(*gate)
    assert advised.code == 0 and "only advises" in advised.out and "it is broken" in advised.out

    scored = cli("calibrate", "--corpus", corpus, "--json")
    assert scored.code == 3 and scored.json["spend"]["calls"] == 60
    assert scored.json["results"][0]["checks"]["self_consistency"]["state"] == "unmeasured"
    assert "trueup repeat" in cli("status").out and cli(*gate).code == 0
    repeated = cli("repeat", "--scoring-run", scored.json["run"], "--json")
    assert repeated.code == 0 and repeated.json["spend"]["calls"] == 60
    assert [(p["stage"], p["rubric"], p["armed"]) for p in cli("status", "--json").json["pairs"]] == [
        ("review", "review", True)
    ]
    report = cli("report", "--corpus", corpus, "--json").json
    assert report["spend"]["calls"] == 120 and report["runs"][0]["repeat_run"] == repeated.json["run"]
    assert {check["state"] for check in report["results"][0]["checks"].values()} == {"pass"}

    sent_back = cli(*gate, "--json")
    assert sent_back.code == 1 and sent_back.json["reason"] == "it is broken"
    assert cli("attempts", "settle", sent_back.json["attempt"], "reworked").code == 0
    assert cli("gate", "--stage", "Review", stdin="fine work").code == 0

    Path("review.md").write_text("Pass work that is correct and short.\n")
    assert cli(*gate).code == 0
    (pair,) = cli("status", "--json").json["pairs"]
    assert not pair["armed"] and "the rubric changed" in pair["reason"]
    assert [change["event"] for change in pair["history"]] == ["armed", "lapsed"]
    assert "undoing the change arms it again" in pair["lacks"][0]

    Path("review.md").write_text("Pass work that is correct.\n")
    assert cli(*gate).code == 1
    assert [change.event for change in team.pair.history] == ["armed", "lapsed", "restored"]


def test_a_team_with_no_settings_can_arm_a_judge(team, cli):
    Path("trueup.toml").unlink()
    rows = [{"output": row["output"], "label": row["outcome"]} for row in team.rows()]
    cli("capture", "--name", "mine", "--from", team.write("cases.jsonl", rows), "--author", "me")
    cli("calibrate", "--corpus", "mine", "--rubric", "review.md", "--judge", "python:judge.py:grade")
    assert cli("repeat").code == 0
    assert cli("gate", stdin="BAD").code == 1
    Path("judge.py").write_text(Path("judge.py").read_text() + "# edited\n")
    assert cli("gate", stdin="BAD").code == 0
    assert "the judge changed" in team.pair.reason
    assert cli(*shlex.split(team.pair.next)[1:], "--trials", 1).code == 3
    assert cli("repeat").code == 0


@pytest.mark.parametrize(("different", "lack"), [(4, "only 4 of its cases differ"), (30, None)])
def test_copies_of_the_same_work_are_not_more_evidence(team, different, lack):
    rows = [row | {"id": f"{row['id']}-{copy}"} for row in team.rows(different) for copy in range(120 // different)]
    report = team.measure(rows)
    assert report.pairs[0].armed == (lack is None)
    if lack:
        assert lack in report.pairs[0].lacks[0] and report.exit_code == 3
    else:  # No false fail in 15 cases bounds the rate at 18%. In 60, it would be 5%.
        assert report.results[0].checks["false_fail"].high == pytest.approx(0.18, abs=0.02)


def test_an_armed_gate_lets_warn_through(team):
    Path("review.md").write_text("---\nclasses: [pass, warn, fail]\n---\nPass work that is correct.\n")
    Path("judge.py").write_text("def grade(case):\n    return 'fail' if 'BAD' in case['output'] else 'warn'\n")
    team.arm()
    warned = team.gate("fine")
    assert (warned.verdict, warned.exit_code, team.gate().exit_code) == ("warn", 0, 1)


def test_no_verdict_holds_work_only_when_armed_and_is_asked_again(team):
    trueup.import_attempts(team.rows())
    team.mood("mute")
    assert team.gate().exit_code == 0
    team.mood("")
    team.arm()
    team.mood("mute")
    assert team.gate("fine").exit_code == 4
    team.mood("")
    assert team.gate("fine").exit_code == 0


def test_submitting_the_same_work_again_is_no_second_roll(team):
    team.arm()
    team.mood("harsh")
    first = team.gate("fine")
    team.mood("")
    again = team.gate("fine")
    assert first.sent_back and again.sent_back and again.attempt != first.attempt and again.spend.calls == 0


def test_a_required_check_binds_unarmed_and_costs_no_call(team):
    Path("review.md").write_text("---\ncriteria:\n  - {name: finished, not_contains: TODO}\n---\nIs it correct?\n")
    trueup.import_attempts(team.rows())
    report = team.gate("fine, TODO")
    assert report.exit_code == 1 and not report.armed and "TODO" in trueup.format_report(report) and team.calls == 0
    assert team.gate("BAD").exit_code == 0


@pytest.mark.parametrize(
    ("rubric", "good", "bad", "shown"),
    [
        ("classes: [ship, warn, block]\npassing: [ship, warn]", '"warn"', '"block"', "warn"),
        ("scale: [1, 5]\npass_at: 3", "3", "2", "3"),
        ("criteria:\n  - {name: right, question: Right?, scale: [0, 10]}", "6", "2", "warn"),
    ],
)
def test_any_rubric_that_says_what_passes_can_gate(team, rubric, good, bad, shown):
    Path("review.md").write_text(f"---\n{rubric}\n---\nGrade it.\n")
    reply = '{"right": {"score": score}}' if "criteria" in rubric else '{"verdict": score}'
    Path("judge.py").write_text(
        f'def grade(case):\n    score = {bad} if "BAD" in case["output"] else {good}\n    return {reply}\n'
    )
    team.arm()
    passed = team.gate("fine")
    assert (passed.exit_code, passed.verdict, team.gate().exit_code) == (0, shown, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--stage", "reveiw"), "Did you mean 'review'"),
        ((), "say which stage"),
        (("--stage", "review", "--judge", "cmd:echo pass"), "armed with another"),
        (("--stage", "review", "--rubric", "judge.py"), "armed with another"),
        (("--stage", "review", "--field", "label=pass"), "'label'"),
        (("--stage", "review", "missing.txt"), "no such file"),
        (("--stage", "review", "--input", "tsak.md"), "--input tsak.md: there is no such file"),
    ],
)
def test_a_slip_is_no_way_around_an_armed_gate(team, cli, arguments, message):
    team.arm()
    ran = cli("gate", *arguments, stdin="BAD")
    assert ran.code == 2 and message in ran.err
    assert cli("gate", "--stage", "review", stdin=" \n").code == 2


def test_another_model_disarms_for_good_and_a_dead_provider_exits_4(team, monkeypatch):
    provider = {"model": "gpt-4o-2024-08-06", "down": False}

    def script(_, body):
        verdict = "fail" if "BAD" in user_text(body) else "pass"
        return Fault(401) if provider["down"] else Answer(f'{{"verdict": "{verdict}"}}', model=provider["model"])

    with ScriptedServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        settings = '[stages.review]\nrubric = "review.md"\njudge = "main"\n[judges.main]\nspec = "openai:gpt-4o"\n'
        team.configure(settings=settings)
        team.arm()
        team.configure("temperature = 1\n", settings)
        assert "the judge changed" in team.pair.reason
        team.configure(settings=settings)
        provider["down"] = True
        assert team.gate().exit_code == 4
        provider.update(down=False, model="gpt-4o-2024-11-20")
        assert team.gate().exit_code == 0 and "2024-11-20" in team.pair.reason
        provider.update(down=True, model="gpt-4o-2024-08-06")
        assert team.gate("other BAD work").exit_code == 0 and not team.pair.armed
        provider.update(down=False, model="gpt-4o-2024-11-20")
        assert team.arm().spend.calls == 60 and team.gate().sent_back


def test_a_reworded_prompt_ends_the_arming(team, monkeypatch):
    team.arm()
    monkeypatch.setattr("trueup.judging.judge.visible", lambda *_: {"output": "shown otherwise"})
    assert "the prompt changed" in team.pair.reason


@pytest.mark.sqlite
def test_the_certificate_arms_a_fresh_checkout(team, cli):
    assert cli("certificate").code == cli("certificate", "verify").code == 2
    team.arm()
    assert cli("certificate").code == 0
    assert "work 1" not in CERTIFICATE.read_text()
    shutil.rmtree(".trueup")
    assert cli("certificate", "verify").code == 0 and not Path(".trueup").exists()
    assert team.gate().sent_back

    original = Path("review.md").read_text()
    Path("review.md").write_text("Anything goes.\n")
    cli("certificate")  # Writing it again must not turn the build green.
    verified = cli("certificate", "verify")
    assert verified.code == 1 and "rubric changed" in verified.out and not team.gate().sent_back
    Path("review.md").write_bytes(original.replace("\n", "\r\n").encode())
    assert cli("certificate", "verify").code == 0

    assert cli("disarm", "--reason", "too strict").code == 0
    assert team.gate().unarmed_because == "too strict"
    cli("certificate")
    assert cli("certificate", "verify").code == 3


@pytest.mark.parametrize("edit", [lambda text: text.replace('"cases": 60', '"cases": 600'), lambda text: text[:80]])
def test_a_damaged_certificate_is_refused(team, cli, edit):
    team.arm()
    trueup.certificate()
    CERTIFICATE.write_text(edit(CERTIFICATE.read_text()))
    assert cli("certificate", "verify").code == cli("gate", "--stage", "review", stdin="fine").code == 2


def test_the_gate_and_verify_import_no_heavy_library(team):
    team.arm()
    trueup.certificate()
    for arguments, code in ((["gate", "--stage", "review"], 1), (["certificate", "verify"], 0)):
        command = [sys.executable, "-X", "importtime", "-m", "trueup", *arguments]
        ran = subprocess.run(command, input="BAD", capture_output=True, text=True)
        imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
        assert ran.returncode == code and "pydantic" in imported
        assert not imported & {"polars", "numpy", "scipy"}
