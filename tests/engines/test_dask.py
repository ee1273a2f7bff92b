"""`--engine dask` on two worker processes, bound to 127.0.0.1."""

import json
import logging
import os
import signal
import socket
import sqlite3
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path
from unittest import mock

import distributed
import pytest
from support.corpora import labelled, write
from support.scripted_server import Answer, Fault, ScriptedServer, user_text

import trueup
from trueup.domain.errors import InputError
from trueup.runner.dask import cluster as dask_cluster

GPT, RUBRIC, KEY = "openai:gpt-4o", {"text": "Is it good?"}, "sk-known-only-to-workers"
OWN_JUDGE = """
import os, time

def judge(case):
    print("thinking aloud", flush=True)
    with open({log!r}, "a") as log:
        print(os.getpid(), file=log)
    time.sleep(0.01)
    return "pass" if "good" in case["output"] else "fail"
"""


def mostly_right(number, body):
    text = user_text(body)
    verdict = "pass" if ("good answer" in text) != ("answer 13" in text) else "fail"
    return Answer(json.dumps({"reason": "So.", "verdict": verdict}), input_tokens=1000, output_tokens=100)


@pytest.fixture(scope="module")
def provider():
    with ScriptedServer() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(provider):
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "memory_limit": 0,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        "silence_logs": logging.CRITICAL,
        "env": {"OPENAI_BASE_URL": provider.openai_url, "OPENAI_API_KEY": KEY},
    }
    with (
        mock.patch.dict(os.environ),  # Dask sets its workers' thread counts in this process too.
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster) as client,  # The default client, as in a notebook.
    ):
        yield client


@pytest.fixture
def engine(cluster):
    cluster.wait_for_workers(2)
    return cluster.scheduler.address.replace("tcp", "dask")


@pytest.fixture
def server(provider, monkeypatch):
    provider.script, provider.requests = mostly_right, []
    monkeypatch.setenv("OPENAI_BASE_URL", provider.openai_url)
    return provider


def test_a_run_equals_the_local_one_and_only_the_workers_hold_the_key(server, engine):
    spread = trueup.calibrate(labelled(300), RUBRIC, GPT, engine=engine)
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    assert not any(KEY.encode() in path.read_bytes() for path in Path(".trueup").iterdir())
    local = trueup.calibrate(labelled(300), RUBRIC, GPT, fresh=True)
    assert spread.results[0].checks == local.results[0].checks and spread.results[0].partial
    assert (spread.spend.calls, spread.spend.usd) == (local.spend.calls, pytest.approx(local.spend.usd))
    assert trueup.calibrate(labelled(300), RUBRIC, GPT).spend.calls == 0


def test_the_budget_holds_and_the_run_resumes(server, engine):
    short = trueup.judge(labelled(60), RUBRIC, GPT, engine=engine, budget=0.15)
    assert "budget" in short.stopped and 0.1 < short.spend.usd <= 0.15
    assert short.spend.calls == len(server.requests)
    assert trueup.judge(labelled(60), RUBRIC, GPT, engine=engine).stopped is None and len(server.requests) == 60


def test_faults_come_back_to_the_runner(server, engine):
    server.script = lambda n, body: Fault(503) if n in (2, 3) else mostly_right(n, body)
    assert trueup.judge(labelled(5), RUBRIC, GPT, engine=engine).no_verdict == 0 and len(server.requests) == 7
    server.script = lambda n, body: Fault(401, {"error": {"message": f"Incorrect API key: {KEY}"}})
    stopped = trueup.judge(labelled(9), RUBRIC, GPT, engine=engine, budget=1).stopped
    assert "Check the key" in stopped and KEY not in stopped and len(server.requests) == 8


def test_workers_that_would_ask_another_judge_are_refused(server, engine, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.openai_url}/other")
    with pytest.raises(InputError, match=r"on the Dask worker .* is a different judge there"):
        trueup.judge(labelled(5), RUBRIC, GPT, engine=engine)
    assert not server.requests


def test_a_function_travels_to_the_workers_and_is_opened_once_on_each(cluster, engine):
    calls = []

    def judge(case):
        calls.append(case)
        return {"verdict": "pass", "reason": f"{os.getpid()} {id(calls)}"}

    report = trueup.judge(labelled(200), judge=judge, engine=engine)
    copies = Counter(int(reason.split()[0]) for reason in {row["reason"] for row in report.verdicts})
    assert copies == dict.fromkeys(cluster.run(os.getpid).values(), 1)


def test_a_function_that_cannot_travel_is_named(engine):
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to Dask's workers"):
        trueup.judge(labelled(2), judge=lambda case: lock.locked(), engine=engine)


def test_the_embedded_model_is_loaded_once_a_worker_and_answers_as_here(cluster, engine):
    def count_loads():
        from trueup.backends.local import backend as local

        load, local.loads = local.LocalBackend._load, []
        local.LocalBackend._load = lambda *arguments: (local.loads.append(1), load(*arguments))

    def loads():
        from trueup.backends.local import backend as local

        return len(local.loads)

    cluster.run(count_loads)
    spread = trueup.judge(labelled(4), RUBRIC, "local:base", engine=engine, concurrency=1)
    assert list(cluster.run(loads).values()) == [1, 1]
    local = trueup.judge(labelled(4), RUBRIC, "local:base", fresh=True, concurrency=1)
    assert spread.verdicts == local.verdicts and spread.no_verdict == 0


def test_killing_a_worker_midway_loses_nothing(server, cluster, engine):
    victim = min(cluster.run(os.getpid).values())

    def script(number, body):
        if number == 60:
            os.kill(victim, signal.SIGKILL)
        answer = mostly_right(number, body)
        answer.delay = 0.02
        return answer

    server.script = script
    spread = trueup.judge(labelled(150), RUBRIC, GPT, engine=engine, concurrency=8, budget=2)
    assert victim not in cluster.run(os.getpid).values()
    assert spread.stopped is None and 150 <= len(server.requests) <= 150 + 8
    with closing(sqlite3.connect(".trueup/ledger.db")) as ledger:
        assert ledger.execute("SELECT count(*), count(DISTINCT key) FROM replies").fetchone() == (150, 150)
    assert spread.verdicts == trueup.judge(labelled(150), RUBRIC, GPT, fresh=True).verdicts


def test_with_no_address_a_cluster_is_started_here_and_ended(cli, capfd, monkeypatch, workdir):
    monkeypatch.setattr(dask_cluster, "_MOST_WORKERS", 2)
    Path("own.py").write_text(OWN_JUDGE.format(log=str(workdir / "pids")))
    write("cases.jsonl", labelled(100))
    monkeypatch.delenv("OMP_NUM_THREADS")
    ran = cli("judge", "cases.jsonl", "--judge", "python:own:judge", "--engine", "dask", "--json")
    assert (ran.code, ran.json["counts"]) == (0, {"pass": 50, "fail": 50})
    assert capfd.readouterr().out == "" and "OMP_NUM_THREADS" not in os.environ
    workers = set(map(int, Path("pids").read_text().split()))
    assert len(workers - {os.getpid()}) == 2
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_a_wrong_engine_or_address_is_named(server, monkeypatch):
    with pytest.raises(InputError, match="'spark' is not an engine"):
        trueup.judge(labelled(2), RUBRIC, GPT, engine="spark")
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 0.1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            trueup.judge(labelled(2), RUBRIC, GPT, engine=f"dask://127.0.0.1:{deaf.getsockname()[1]}")
