import itertools
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import faulty
from support.corpora import labelled, write
from support.ledger import sql
from support.scripted_server import ScriptedServer

import trueup
from trueup.ledger import claims
from trueup.project.project import Project


@pytest.fixture
def twice(monkeypatch):
    """Runs a job in two threads. The judge wavers, and holds its answers until one of them waits."""
    overlapped, verdicts = threading.Event(), itertools.cycle(["pass", "fail"])

    def script(number, body):
        overlapped.wait(5)
        return json.dumps({"reason": "So.", "verdict": next(verdicts)})

    def run(job):
        with ThreadPoolExecutor(2) as pool:
            return *pool.map(lambda _: job(), range(2)), len(server.requests)

    Path("trueup.toml").write_text('judge = "openai:gpt-4o"\nrubric = "good.md"\n')
    Path("good.md").write_text("Good?")
    monkeypatch.setattr(claims.logging.getLogger(claims.__name__), "warning", lambda *_: overlapped.set())
    with ScriptedServer(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        yield run


def test_the_same_command_twice_at_once_pays_once(twice):
    first, second, asked = twice(lambda: trueup.calibrate(labelled(6), trials=1, full=True))
    assert (sorted([first.spend.calls, second.spend.calls]), asked) == ([0, 6], 6)
    assert not sql("SELECT * FROM claims")


def test_work_submitted_twice_at_once_gets_one_verdict(twice):
    trueup.record_attempt("earlier work")
    first, second, asked = twice(lambda: trueup.gate("some work"))
    assert (first.verdict, second.verdict, asked) == ("pass", "pass", 1)


def test_an_anchor_recorded_twice_at_once_has_one_reading(twice):
    cases = write("cases.csv", [{"id": "thin", "role": "negative_control", "output": "No."}])
    first, second, _ = twice(lambda: trueup.record_anchors(cases))
    assert [len(report.anchors[0].readings) for report in (first, second)] == [1, 1]


def test_a_claim_ends_with_its_process_only_on_the_same_machine():
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as dead:
        pass
    with Project() as project, claims.claimed(project.ledger, "job"):
        assert claims.is_held(project.ledger, "job")
        for machine, held in ((claims._machine(), False), ("elsewhere", True)):
            with project.ledger.writing() as connection:
                connection.execute(claims.claims.update(), {"holder": f"secret {dead.pid} {machine}"})
            assert claims.is_held(project.ledger, "job") == held


def test_several_commands_share_one_ledger(cli, ready_for):
    names = ["repeat", "repeat", "compare", "probe"]
    repeat = ready_for("repeat")
    [(before,)] = sql("SELECT count(*) FROM replies")
    commands = [faulty.COMMANDS[name] for name in names] + [["attempts", "import", "cases.csv"]] * 2
    children = [faulty.start([*command, "--json"]) for command in commands]
    first, retry, compared, probed, *imports = [json.loads(child.communicate(timeout=180)[0]) for child in children]

    assert (first["run"], first["state"], retry["state"]) == (retry["run"], "pass", "pass")
    assert sorted(report["spend"]["calls"] for report in (first, retry)) == [0, repeat.calls]
    assert (compared["direction"], probed["stopped"]) == ("no_detectable_difference", None)
    assert sorted(report["added"] for report in imports) == [0, 100]
    paid = sum(report["spend"]["calls"] for report in (first, retry, compared, probed))
    assert faulty.calls() == paid == sql("SELECT count(*) FROM replies")[0][0] - before
    [pair] = cli("status", "--json").json["pairs"]
    assert [change["event"] for change in pair["history"]] == ["armed"]
