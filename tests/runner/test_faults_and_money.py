import asyncio
import json
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from support.corpora import labelled, write
from support.scripted_server import Answer, Fault, ScriptedServer, user_text

import trueup
from trueup.backends.hosted import size_limit as http_limit
from trueup.runner import dispatch as lane

RUBRIC = {"text": "Is it good?"}


def right(number, body):
    return json.dumps({"reason": "So.", "verdict": "pass" if "good answer" in user_text(body) else "fail"})


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(lane, "FIRST_BACKOFF_SECONDS", 0.002)
    servers = []

    def start(script=right):
        servers.append(ScriptedServer(script).__enter__())
        monkeypatch.setenv("OPENAI_BASE_URL", servers[-1].openai_url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-never-stored")
        return servers[-1]

    yield start
    for server in servers:
        server.__exit__()


def calibrate(count=60, judge="openai:gpt-4o", **options):
    return trueup.calibrate(labelled(count), RUBRIC, judge, trials=1, full=True, **options)


@pytest.mark.sqlite
def test_each_reply_is_saved_with_its_tokens_cost_and_model_and_no_key(serve):
    serve(lambda n, body: Answer(right(n, body), model="gpt-4o-2024-08-06", input_tokens=1000, output_tokens=100))
    report = calibrate()
    assert report.spend.usd == pytest.approx(60 * 0.0035)
    assert report.results[0].models == ["gpt-4o-2024-08-06"]
    assert report.results[0].figures["usd_per_1000"] == pytest.approx(3.5)
    rows = sqlite3.connect(".trueup/ledger.db").execute(
        "SELECT DISTINCT model, input_tokens, output_tokens FROM replies"
    )
    assert rows.fetchall() == [("gpt-4o-2024-08-06", 1000, 100)]
    assert not any(b"sk-test" in path.read_bytes() for path in Path(".trueup").iterdir())
    assert Path(".trueup/.gitignore").read_text() == "*\n"


def test_an_unknown_price_is_unknown(serve):
    serve()
    report = calibrate(judge="openai:homemade")
    assert report.spend.usd is report.results[0].figures["usd_per_1000"] is None


def test_passing_faults_are_retried_and_never_become_verdicts(serve):
    faults, attempts = [Fault(500), Fault(drop=True), Fault(200, "<html>Bad gateway</html>")], Counter()

    def script(number, body):
        attempts[user_text(body)] += 1
        return faults[attempts[user_text(body)] - 1] if attempts[user_text(body)] <= 3 else right(number, body)

    serve(script)
    report = calibrate()
    assert (report.stopped, report.results[0].checks["kappa"].value, report.results[0].no_verdict) == (None, 1, 0)


def test_retry_after_is_honoured(serve):
    times = []

    def script(number, body):
        times.append(time.monotonic())
        return Fault(429, headers={"retry-after-ms": "300"}) if number == 1 else right(number, body)

    serve(script)
    assert calibrate(concurrency=1).stopped is None
    assert times[1] - times[0] >= 0.29


def test_concurrency_backs_off_to_what_the_provider_takes(serve):
    busy = 0

    async def script(number, body):
        nonlocal busy
        if busy >= 4:
            return Fault(429)
        busy += 1
        await asyncio.sleep(0.01)
        busy -= 1
        return right(number, body)

    server = serve(script)
    assert calibrate(300, concurrency=64).stopped is None
    assert len(server.requests) < 300 * 1.6


@pytest.mark.parametrize("fault", [Fault(401), Fault(429, {"error": {"code": "insufficient_quota", "message": "pay"}})])
def test_a_wrong_key_or_an_empty_account_stops_at_once(serve, fault):
    server = serve(lambda number, body: fault)
    report = calibrate(500, budget=5)
    assert (report.exit_code, report.state, len(server.requests)) == (4, "unmeasured", 1)
    assert calibrate(500, concurrency=8).exit_code == 4
    assert len(server.requests) <= 1 + 8


def test_a_prompt_that_can_be_cached_is_sent_once_before_the_rest(serve):
    server = serve(lambda number, body: in_flight.append(server.in_flight) or Answer(delay=0.05))
    in_flight = []
    trueup.judge(labelled(20), {"text": "Be careful. " * 200}, "openai:gpt-4o")
    assert in_flight[:2] == [1, 1]
    assert max(in_flight) > 1


def test_a_provider_that_is_down_stops_the_run_and_the_same_call_resumes_it(serve):
    down = True
    server = serve(lambda number, body: Fault(503) if down and number > 100 else right(number, body))
    first = calibrate(2000)
    assert (first.exit_code, first.spend.calls, first.results[0].no_verdict) == (4, 100, 0)
    assert len(server.requests) < 800
    down = False
    assert calibrate(200).spend.calls + 100 >= 200 > calibrate(200).spend.calls


@pytest.mark.parametrize(("fault", "most"), [(Fault(drop=True), 15), (Fault(429), 24)])
def test_a_long_outage_ends_the_run_before_every_waiting_call_has_had_its_attempts(serve, monkeypatch, fault, most):
    monkeypatch.setattr(lane, "_LONGEST_OUTAGE_SECONDS", 0)
    server = serve(lambda number, body: fault)
    assert (calibrate(concurrency=1).exit_code, len(server.requests)) == (4, most)


def test_an_answer_of_no_possible_size_is_not_read(serve, monkeypatch):
    monkeypatch.setattr(http_limit, "LARGEST_ANSWER", 2000)
    serve(lambda number, body: right(number, body) + " " * 2000 * ("question 7\n" in user_text(body)))
    report = calibrate(10)
    assert report.spend.calls == 9 and "larger than 2,000 bytes" in report.stopped


def test_one_case_that_always_fails_does_not_hold_up_the_rest(serve):
    serve(lambda number, body: Fault(500) if "question 7\n" in user_text(body) else right(number, body))
    report = calibrate()
    assert (report.exit_code, report.spend.calls) == (4, 59)


def test_spend_never_passes_the_budget_at_concurrency_64(serve):
    Path("trueup.toml").write_text('[judges.dear]\nspec = "openai:gpt-4o"\nmax_tokens = 500')
    server = serve(lambda n, body: Answer(right(n, body), input_tokens=200, output_tokens=500, delay=0.02))
    report = calibrate(400, "dear", budget=1.0, concurrency=64)
    assert server.peak_concurrency > 16
    assert 0.95 < len(server.requests) * 0.0055 == pytest.approx(report.spend.usd)
    assert report.spend.usd <= 1.0
    assert (report.exit_code, "budget" in report.stopped) == (4, True)
    assert calibrate(400, "dear", budget=5.0, concurrency=64).spend.calls == 400 - report.spend.calls


def test_a_call_that_may_have_been_billed_keeps_its_reservation(serve):
    Path("trueup.toml").write_text('[judges.flat]\nspec = "openai:x"\nprice = {call = 1}\ntimeout = 0.05')
    server = serve(lambda number, body: Answer(delay=5))
    assert calibrate(judge="flat", budget=3).exit_code == 4
    assert len(server.requests) <= 3


def test_a_fresh_run_that_was_cut_short_resumes_as_itself(serve):
    Path("trueup.toml").write_text('[judges.flat]\nspec = "openai:x"\nprice = {call = 0.01}')
    serve()
    budgets = [{}, {"fresh": True, "budget": 0.255}, {"fresh": True}, {"fresh": True}]
    assert [calibrate(judge="flat", **options).spend.calls for options in budgets] == [60, 25, 35, 60]


def test_a_dear_run_asks_first_and_a_dry_run_sends_nothing(serve, cli):
    Path("trueup.toml").write_text('[judges.flat]\nspec = "openai:x"\nprice = {call = 0.1}')
    Path("rubric.md").write_text("Good?")
    server = serve()
    command = "calibrate", write("cases.csv", labelled(60)), "--rubric", "rubric.md", "--judge", "flat"
    (cost,) = cli(*command, "--dry-run", "--json").json["estimates"]
    refused = cli(*command)
    assert (cost["calls"], cost["usd"]) == (120, pytest.approx(12))
    assert (refused.code, "about $12.00" in refused.err, server.requests) == (2, True, [])
    assert calibrate(judge="flat", confirm=lambda warning: True).spend.calls == 60


def test_a_dear_matcher_asks_first_though_the_verdicts_are_recorded(serve, cli):
    Path("trueup.toml").write_text('[judges.dear]\nspec = "openai:x"\nprice = {call = 1}')
    server = serve()
    numbers = range(8)
    cases = [{"id": n, "output": f"work {n}", "known_issues": [f"the total on page {n} is wrong"]} for n in numbers]
    verdicts = [{"id": n, "score": 5, "findings": [f"page {n} does not add up"]} for n in numbers]
    for name, rows in (("cases.jsonl", cases), ("verdicts.jsonl", verdicts)):
        Path(name).write_text("\n".join(map(json.dumps, rows)))
    command = "calibrate", "cases.jsonl", "--verdicts", "verdicts.jsonl", "--matcher", "dear"
    refused = cli(*command)
    assert (refused.code, server.requests) == (2, []), refused.err
    assert "about $8.00" in refused.err
    cli(*command, "--budget", "8")
    assert len(server.requests) == 8


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_the_same_command_repeats_only_the_calls_in_flight(serve, ending):
    halfway, ended = threading.Event(), threading.Event()

    def script(number, body):
        if number == 150:
            halfway.set()
        return Answer(right(number, body), delay=30 if number > 150 and not ended.is_set() else 0.02)

    server = serve(script)
    Path("rubric.md").write_text("Good?")
    command = [sys.executable, "-m", "trueup", "calibrate", write("cases.csv", labelled(300)), "--rubric", "rubric.md"]
    command += ["--judge", "openai:gpt-4o-mini", "--trials", "1", "--full", "--concurrency", "8", "--json"]
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    assert halfway.wait(120)
    process.send_signal(ending)
    printed = process.communicate(timeout=60)[0]
    ended.set()
    assert len(server.requests) <= 150 + 8
    if ending == signal.SIGINT:
        assert (process.returncode, json.loads(printed)["stopped"]) == (4, "interrupted")
    report = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert report["results"][0]["checks"]["kappa"]["n"] == 300
    assert report["spend"]["reused"] >= 142
    assert len(server.requests) <= 300 + 8


@pytest.mark.parametrize("judge", ["openai:gpt-4o", "anthropic:claude-haiku-4-5"])
def test_later_calls_carry_what_the_sdks_own_did_and_meet_faults_alike(serve, monkeypatch, judge):
    faults = {10: Fault(drop=True), 12: Fault(429), 14: Fault(200, "<html>"), 40: Fault(401)}
    server = serve(lambda number, body: faults.get(number) or right(number, body))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.anthropic_url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-never-stored")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    report = calibrate(judge=judge, concurrency=1)
    assert (report.spend.calls, report.results[0].no_verdict, "Check the key" in report.stopped) == (36, 0, True)
    first, last = ((sent.path, sent.headers | {"content-length": 0}) for sent in server.requests[::39])
    assert first == last
