"""`--batch` through the real SDKs, against a loopback server."""

import json
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support.batch_server import BatchServer
from support.corpora import labelled, write
from support.scripted_server import Answer, Fault, user_text

import trueup
from trueup.backends.hosted.anthropic import AnthropicBatches
from trueup.backends.hosted.openai import OpenAIBatches
from trueup.domain.errors import InputError
from trueup.runner import batch as batch_lane
from trueup.runner import batch_store as batch_desk

GPT, CLAUDE = "openai:gpt-4o", "anthropic:claude-sonnet-4-6"
HALF = {GPT: 0.0035 / 2, CLAUDE: 0.0045 / 2}
RUBRIC = {"text": "Is it good?"}
both = pytest.mark.parametrize("spec", [GPT, CLAUDE])


def right(number, body):
    verdict = "pass" if "good answer" in user_text(body) else "fail"
    return Answer(json.dumps({"reason": "So\u2028it is.", "verdict": verdict}), input_tokens=1000, output_tokens=100)


def error(status, kind, message="no"):
    return Fault(status, {"error": {"type": kind, "message": message}})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(batch_lane, "FIRST_POLL_SECONDS", 0.002)
    monkeypatch.setattr(batch_lane, "_GATHERING_SECONDS", 0.002)
    with BatchServer(right) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.anthropic_url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-never-stored")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-never-stored")
        yield server


def judge(spec, count=10, batch=True, **options):
    return trueup.judge(labelled(count), RUBRIC, spec, batch=batch, **options)


def sizes(server):
    return [len(batch.lines) for batch in server.batches]


def ledger(query):
    with closing(sqlite3.connect(".trueup/ledger.db")) as connection:
        return connection.execute(query).fetchone()


def leave_waiting(server, spec, **options):
    """Runs until a batch is with the provider, and loses touch with it."""
    server.before_poll = lambda: error(401, "authentication_error")
    assert "401" in judge(spec, **options).stopped
    server.before_poll = lambda: None


@both
def test_a_batch_gives_the_same_verdicts_at_half_the_price_and_shares_them(server, spec):
    batched = judge(spec, 100)
    assert sizes(server) == [100] and not server.requests
    assert batched.spend.calls == 100
    assert [batched.spend.usd, *ledger("SELECT sum(usd) FROM replies")] == pytest.approx([100 * HALF[spec]] * 2)
    ordinary = judge(spec, 102, batch=False)
    assert (ordinary.spend.calls, ordinary.spend.reused) == (2, 100)
    assert ordinary.spend.usd == pytest.approx(2 * 2 * HALF[spec])
    assert [row["verdict"] for row in batched.verdicts] == [case["label"] for case in labelled(100)]
    assert judge(spec, 102).spend.calls == 0 and sizes(server) == [100]


def test_a_calibration_stops_as_early_as_an_ordinary_one(server):
    ordinary = trueup.calibrate(labelled(300), RUBRIC, GPT, fresh=True)
    batched = trueup.calibrate(labelled(300), RUBRIC, GPT, batch=True)
    assert batched.results[0].checks == ordinary.results[0].checks
    assert batched.spend.calls == ordinary.spend.calls == sum(sizes(server)) < 600
    assert batched.spend.usd == pytest.approx(ordinary.spend.usd / 2)


def test_a_cascade_takes_a_batch_for_each_judge(server):
    server.script = lambda n, body: "pass" if body["model"] == "gpt-4o-mini" else right(n, body)
    report = judge(f"cascade:openai:gpt-4o-mini,{CLAUDE},{GPT}")
    assert sizes(server) == [10, 10, 5] and report.counts == {"pass": 5, "fail": 5}


@pytest.mark.parametrize(("spec", "moment"), [(GPT, "after_create"), (CLAUDE, "after_create"), (GPT, "before_poll")])
def test_a_killed_command_resumes_without_submitting_again(server, cli, spec, moment):
    write("cases.jsonl", labelled(10))
    write("rubric.jsonl", [RUBRIC]).rename("rubric.json")
    command = ["judge", "cases.jsonl", "--rubric", "rubric.json", "--judge", spec, "--batch", "--json"]
    server.held = True
    process = subprocess.Popen([sys.executable, "-c", "from trueup.cli.app import main; main()", *command])

    def kill():
        process.kill()
        process.wait()

    setattr(server, moment, kill)
    assert process.wait(timeout=60) < 0
    assert ledger("SELECT provider_id FROM batches") == (None if moment == "after_create" else "batch_1",)
    # Someone else's batch of the same size must not be taken for ours.
    server.add([(f"other-{n}", body) for n, (_, body) in enumerate(server.batches[0].lines)])
    setattr(server, moment, lambda: None)
    server.held_for_looks = 5
    ran = cli(*command)
    assert (ran.code, ran.json["counts"]) == (0, {"pass": 5, "fail": 5})
    assert "the same command resumes" in ran.err
    assert sizes(server) == [10, 10] and not server.requests
    assert ledger("SELECT count(*), sum(usd) FROM replies") == (10, pytest.approx(10 * HALF[spec]))


@both
@pytest.mark.parametrize(("moment", "fault"), [("after_create", Fault(drop=True)), ("before_create", Fault(500))])
def test_a_submission_with_no_clear_answer_is_made_again_only_if_it_never_arrived(
    server, monkeypatch, spec, moment, fault
):
    monkeypatch.setattr(batch_desk, "SILENT_AFTER_SECONDS", 0)
    setattr(server, moment, lambda faults=[fault]: faults.pop() if faults else None)
    assert judge(spec).spend.calls == 10 and sizes(server) == [10]


def test_commands_at_once_share_one_batch(server, monkeypatch):
    judge(GPT, 1)
    server.held = True
    waits = threading.Semaphore(0)
    monkeypatch.setattr(batch_lane, "print", lambda text, **_: "waiting for" in text and waits.release(), raising=False)
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(judge, GPT, 11) for _ in range(3)]
        all_waited = all(waits.acquire(timeout=30) for _ in runs)
        server.held = False
    assert all_waited and [run.result().no_verdict for run in runs] == [0, 0, 0]
    assert sizes(server) == [1, 10] and ledger("SELECT count(*) FROM replies") == (11,)


@both
def test_an_ordinary_run_collects_a_batch_that_has_ended(server, spec):
    leave_waiting(server, spec)
    report = judge(spec, batch=False)
    assert (report.spend.calls, report.spend.reused, server.requests) == (0, 10, [])


@both
def test_only_what_expired_or_failed_in_passing_is_sent_again(server, spec):
    steps = {1: None, 2: None, 3: error(500, "api_error"), 4: error(400, "invalid_request_error", "prompt is too long")}
    server.script = lambda number, body: steps.get(number, right(number, body))
    report = judge(spec)
    assert sizes(server) == [10, 3]
    assert Counter(row.get("cause") for row in report.verdicts) == {None: 9, "too_long": 1}
    assert report.spend.usd == pytest.approx(9 * HALF[spec])


@both
def test_a_cancelled_batch_keeps_its_replies_and_stops_the_run(server, spec):
    server.unfinished, server.script = "cancelled", lambda n, body: None if 4 < n <= 10 else right(n, body)
    report = judge(spec)
    assert "cancelled" in report.stopped and report.spend.calls == 4
    assert judge(spec).stopped is None and sizes(server) == [10, 6]


@both
def test_a_wrong_model_stops_the_run_after_one_batch(server, spec):
    server.script = lambda number, body: error(404, "not_found_error", "model: no such model")
    assert "Check the model's name" in judge(spec).stopped and sizes(server) == [10]


def test_batches_that_always_expire_are_given_up(server):
    server.script = lambda number, body: None
    assert "no reply in 5 attempts" in judge(GPT).stopped and sizes(server) == [10] * 5


def test_a_provider_that_falters_while_polled_costs_nothing(server):
    server.before_poll = lambda: [None, Fault(503), Fault(drop=True), Fault(200, "<html>")][max(0, 4 - server.polls)]
    assert judge(GPT).stopped is None and sizes(server) == [10]


def test_a_server_with_no_batch_api_is_named(server):
    server.before_create = lambda: Fault(404)
    assert "without --batch" in judge(GPT).stopped
    assert ledger("SELECT count(*) FROM holds") == (0,)


@pytest.mark.parametrize(("spec", "api"), [(GPT, OpenAIBatches), (CLAUDE, AnthropicBatches)])
def test_a_run_is_split_at_the_providers_limits(server, monkeypatch, spec, api):
    monkeypatch.setattr(api, "most_lines", 4)
    assert judge(spec).spend.calls == 10 and sizes(server) == [4, 4, 2]
    monkeypatch.setattr(api, "most_bytes", limit := server.batches[2].size + 200)
    assert judge(spec, fresh=True).spend.calls == 10 and sizes(server)[3:] == [2] * 5
    assert all(batch.size <= limit for batch in server.batches[3:])


def test_batches_shrink_to_what_the_account_may_queue(server):
    def limit():
        server.batches[-1].failure = "token_limit_exceeded" if sizes(server)[-1] > 3 else None

    server.after_create = limit
    assert judge(GPT, 12).spend.calls == 12 and sizes(server) == [12, 6, 3, 3, 3, 3]


@pytest.mark.parametrize("cap", ["budget", "month"])
def test_money_is_set_aside_at_half_price_and_never_overspent(server, cap):
    full, half = (trueup.estimate(labelled(1), RUBRIC, GPT, trials=1, full=True, batch=b).estimates[0] for b in (0, 1))
    assert (half.usd, half.most_usd) == pytest.approx((full.usd / 2, full.most_usd / 2))
    usd = 3.5 * half.most_usd
    if cap == "month":
        trueup.set_monthly_limit(usd)
    server.script = lambda n, body: Answer(input_tokens=1000, output_tokens=2000)
    report = judge(GPT, budget=usd if cap == "budget" else None)
    assert cap in report.stopped and sizes(server)[0] == 3
    assert usd - half.most_usd * 1.01 < report.spend.usd <= usd
    assert ledger("SELECT count(*) FROM holds") == (0,)


def test_a_judge_asked_as_usual_waits_for_the_money_that_a_batch_holds(server):
    Path("own.py").write_text("import time\ndef judge(case):\n    time.sleep(0.01)\n    return 'pass'")
    Path("trueup.toml").write_text('[judges.own]\nspec = "python:own:judge"\nprice = {call = 0.03}')
    server.script = lambda n, body: "fail" if body["model"] == "gpt-4o-mini" else right(n, body)
    most = trueup.estimate(labelled(1), RUBRIC, GPT, trials=1, full=True, batch=True).estimates[0].most_usd
    report = judge(f"cascade:openai:gpt-4o-mini,{GPT},own", 12, budget=11.5 * most)
    assert report.stopped is None and report.counts == {"fail": 6, "pass": 6} and len(server.batches) > 2


def test_a_waiting_batch_counts_against_the_limits_of_later_commands(server):
    most = trueup.estimate(labelled(10), RUBRIC, GPT, trials=1, full=True, batch=True).estimates[0].most_usd
    trueup.set_monthly_limit(most * 1.05)
    server.held = True
    leave_waiting(server, GPT)
    assert "monthly limit" in judge(CLAUDE, batch=False).stopped and not server.requests
    trueup.set_monthly_limit(None)
    server.held = False
    resumed = judge(GPT, 12, budget=10 * HALF[GPT])
    assert "budget" in resumed.stopped and resumed.spend.calls == 10 and sizes(server) == [10]


def test_what_cannot_be_batched_is_refused(server):
    with pytest.raises(InputError, match="--batch needs an openai: or anthropic: judge"):
        judge(lambda case: "pass")
    with pytest.raises(InputError, match="not both"):
        judge(GPT, engine="dask")
    with pytest.raises(InputError, match=r"price of .* is unknown"):
        judge("openai:homemade", budget=1)
    assert not server.batches
