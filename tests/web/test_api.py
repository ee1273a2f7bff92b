import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.armed_project import arm, calls, start_project
from support.corpora import labelled, write
from support.scripted_server import ScriptedServer

import trueup
from trueup.web import client
from trueup.web.server import Server


@pytest.fixture
def post(stranger):
    return lambda token, route, **body: stranger.post(
        f"/api/{route}", json=body, headers={"authorization": f"Bearer {token}"}
    )


def test_from_attempts_to_an_armed_gate(stranger, post, team):
    start_project()
    tokens = team()
    *settled, open_one = labelled(101)
    added = post(tokens["member"], "attempts", attempts=[*settled, open_one | {"label": None}]).json()
    assert (added["added"], added["settled"]) == (101, 100)
    assert post(tokens["agent"], "outcomes", attempt="c100", outcome="reworked").status_code == 403
    assert post(tokens["member"], "outcomes", attempt="c100", outcome="reworked").json()["settled"] == 1
    answers = {}
    for route, body in (("capture", {"name": "one", "per_pair": 200}), ("scoring", {}), ("repeat", {})):
        assert [post(tokens[name], route, **body).status_code for name in ("member", "agent")] == [403, 403]
        answers[route] = post(tokens["admin"], route, **body).json()
    assert answers["capture"]["cases"] == 101
    assert post(tokens["owner"], "repeat").json()["run"] == answers["repeat"]["run"]
    assert len(calls()) == 202

    gated = post(tokens["agent"], "gate", output="bad answer 7").json()
    assert (gated["armed"], gated["sent_back"], gated["exit_code"]) == (True, True, 1)
    stranger.headers["authorization"] = f"Bearer {tokens['agent']}"
    assert stranger.get(f"/api/reports/{answers['repeat']['run']}").json()["pairs"] == answers["repeat"]["pairs"]
    assert stranger.get("/api/corpora/latest").json()["results"][0]["checks"]["kappa"]["value"] == 1
    assert [run["kind"] for run in stranger.get("/api/reports").json()["runs"]] == ["repeat", "scoring"]
    assert stranger.get("/api/spend").json()["total"]["usd"] == pytest.approx(2.03)
    assert stranger.get("/api/status").json()["pairs"][0]["armed"]


@pytest.mark.sqlite
def test_a_caller_cannot_name_a_file_a_rubric_or_a_judge(post, team):
    start_project()
    Path("private.txt").write_text("good answer 1, which is private")
    write("cases.csv", labelled(40))
    token = team()["owner"]
    refused = [
        post(token, "gate", files=["private.txt"]),
        post(token, "gate", output="good answer 1", rubric="private.txt"),
        post(token, "gate", output="good answer 1", judge="cmd:touch ran"),
        post(token, "scoring", judge="cmd:touch ran"),
        post(token, "capture", name="one", cases="cases.csv"),
        post(token, "attempts", attempts="cases.csv"),
        post(token, "attempts", attempts=["cases.csv"]),
        post(token, "attempts", attempts=[{" Files ": "private.txt"}]),
    ]
    assert [(answer.status_code, list(answer.json())) for answer in refused] == [(400, ["error"])] * len(refused)
    assert "reads no `files`" in refused[-1].json()["error"]
    assert post(token, "gate", output="good answer 1", input="private.txt", fields={"files": "private.txt"}).is_success
    assert calls() == ["good answer 1"] and not Path("ran").exists()
    assert not any(b"is private" in file.read_bytes() for file in Path(".trueup").iterdir())


def test_a_bad_body_gets_its_cause(stranger, team):
    stranger.headers["authorization"] = f"Bearer {team()['owner']}"
    for kind, body, cause in (
        ("application/json", "{", "the body: JSON decode error"),
        ("application/json", '{"attempt": 7}', "outcome: Field required"),
        ("application/json", r'{"attempt": "\ud800", "outcome": "accepted"}', "there is no attempt '?'"),
        ("text/plain", '{"attempt": "7", "outcome": "accepted"}', "Content-Type: application/json"),
    ):
        answer = stranger.post("/api/outcomes", content=body, headers={"content-type": kind})
        assert answer.status_code == 400 and cause in answer.json()["error"]
    half_a_pair = r'{"case": "\ud800", "label": "pass"}'
    answer = stranger.post("/label/audit/label", content=half_a_pair, headers={"content-type": "application/json"})
    assert answer.status_code == 400 and "'?'" in answer.json()["error"]


def test_the_gate_sends_its_files_text_and_loads_no_heavy_library(server, team, tmp_path_factory):
    arm()
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "work.md").write_text("bad answer 7 é")
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "trueup", "gate", "work.md"],
        cwd=elsewhere,
        env=os.environ | {"TRUEUP_URL": server.url + "/", "TRUEUP_TOKEN": team()["agent"]},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 1 and "SENT BACK" in ran.stdout
    assert calls() == ["bad answer 7 é"] and os.listdir(elsewhere) == ["work.md"]  # noqa: PTH208
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "pydantic" in loaded and not loaded & {"polars", "numpy", "sqlalchemy", "fastapi", "jinja2"}


def test_an_import_through_the_server_is_the_same_as_one_beside_it(cli, server, team, monkeypatch):
    monkeypatch.setattr(client, "_BYTES_IN_A_BATCH", 500)
    rows = [
        {"Answer": f"twin {n // 2}", "time": "13/01/2026", "stage": "Review", "outcome": "accepted" if n else ""}
        for n in range(20)
    ]
    command = "attempts", "import", write("attempts.csv", rows), "--map", "output=Answer", "--json"
    near = {"TRUEUP_TOKEN": team()["member"]}
    far = near | {"TRUEUP_URL": server.url}
    first = cli(*command, env=far).json
    assert (first["added"], first["settled"], first["unchanged"]) == (20, 19, 0)
    assert [cli(*command, env=env).json["unchanged"] for env in (near, far)] == [20, 20]

    Path("one.jsonl").write_text(json.dumps({"id": "007", "output": "text", "stage": "review"}))
    Path("outcomes.csv").write_text("id,outcome\n007,reworked\n")
    assert cli("attempts", "import", "one.jsonl", env=far).code == 0
    assert cli("attempts", "import", "outcomes.csv", "--json", env=far).json["settled"] == 1
    assert cli("attempts", "settle", "007", "accepted", "--json", env=far).json["id"] == "007"
    with trueup.acting_as(near["TRUEUP_TOKEN"]):
        assert [pair.stage for pair in trueup.status().pairs] == ["review"]


@pytest.mark.sqlite
def test_a_ledger_that_the_server_cannot_open_is_not_the_callers_fault(cli, server, team, monkeypatch):
    start_project()
    token = team()["agent"]
    monkeypatch.setenv("TRUEUP_DB", "sqlite:///unmounted/ledger.db")
    ran = cli("gate", stdin="good answer 1", env={"TRUEUP_URL": server.url, "TRUEUP_TOKEN": token})
    assert (ran.code, "the ledger" in ran.err) == (4, True)


def test_the_spend_page_does_not_lead_an_auditor_to_the_gates_verdict(visitor):
    start_project()
    judged = trueup.judge(labelled(1))
    gated = trueup.gate("good answer 1")
    shown = visitor.get("/spend").text
    assert gated.run in shown and f"/runs/{gated.run}" not in shown and f"/runs/{judged.run}" in shown


def test_a_request_that_waits_for_its_judge_does_not_keep_the_server_from_stopping(team, monkeypatch):
    monkeypatch.setattr("trueup.web.server._SECONDS_TO_FINISH", 0)
    asked, stopped = threading.Event(), threading.Event()
    Path("trueup.toml").write_text('judge = "openai:gpt-4o"\nrubric = "good.md"\n')
    Path("good.md").write_text("Good?")
    monkeypatch.setenv("TRUEUP_TOKEN", team()["agent"])
    in_time = []

    def script(number, body):
        asked.set()
        in_time.append(stopped.wait(10))
        return "pass"

    with ScriptedServer(script) as provider, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("OPENAI_BASE_URL", provider.openai_url)
        with Server() as server:
            monkeypatch.setenv("TRUEUP_URL", server.url)
            pool.submit(client.gate, "some work", files=(), rubric=None, judge=None)
            assert asked.wait(30)
        stopped.set()
        server._thread.join()
    assert in_time == [True]


def test_a_server_that_refuses_or_is_not_there_never_lets_work_through(cli, server, team):
    start_project()
    token = team()["agent"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for url, its_token, more, code, message in (
            (f"http://127.0.0.1:{deaf.getsockname()[1]}", token, (), 4, "did not answer"),
            (server.url, "tu_wrong", (), 2, "belongs to no member"),
            (server.url, "", (), 2, "needs a member's token"),
            (server.url.removeprefix("http://"), token, (), 2, "is not an address"),
            (server.url + "/é", token, (), 2, "is not an address"),
            (server.url.replace("//", "//me:hunter2@"), token, (), 2, "is not an address"),
            (server.url + "/nothing", token, (), 2, "Not Found"),
            (server.url, token, ("--judge", "cmd:true"), 2, "the server chooses"),
        ):
            ran = cli("gate", *more, stdin="good answer 1", env={"TRUEUP_URL": url, "TRUEUP_TOKEN": its_token})
            assert (ran.code, message in ran.err) == (code, True), ran.err
    assert calls() == []
