import json
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import pytest
from support.armed_project import arm, calls, set_mood, start_project
from support.corpora import labelled, right, write
from support.ledger import sql
from support.scripted_server import PASSING, Fault, ScriptedServer

import trueup
from trueup.ledger import spending
from trueup.runner import monthly_limit

TRUEUP = [sys.executable, "-m", "trueup"]


def backdate():
    sql("UPDATE replies SET time = '2020-03' || substr(time, 8)")
    sql("UPDATE subtotals SET month = '2020-03'")


def test_spend_by_stage_judge_run_and_month(cli):
    start_project()
    old = trueup.judge(labelled(7), fresh=True)
    backdate()
    staged = trueup.judge([case | {"stage": "code" if n < 6 else "plan"} for n, case in enumerate(labelled(10))])
    trueup.judge(labelled(4), judge=right)
    report = cli("spend", "--json").json

    def shares(by):
        return [(share["name"], share["calls"], share["usd"]) for share in report[by]]

    assert shares("stages") == [("code", 6, 0.06), ("plan", 4, 0.04), (None, 4, None)]
    assert shares("judges") == [("paid", 10, 0.1), ("python:right", 4, None)]
    assert shares("runs")[0] == (staged.run, 10, 0.1)
    assert shares("months") == [(report["month"], 14, None), ("2020-03", 7, 0.07)]
    assert "$0.10 and 4 calls of unknown price" in cli("spend").out
    assert [run.name for run in trueup.spend("2020-3").runs] == [old.run]
    assert trueup.spend("all").total.calls == 21


def test_a_page_lists_the_dearest_runs_and_json_lists_all(cli):
    Path("trueup.toml").write_text('judge = "own"\n[judges.own]\nspec = "python:own:judge"\nprice = {call = 0.01}')
    Path("own.py").write_text('def judge(case): return "pass"')
    runs = [trueup.judge([{"output": f"{run} {n}"} for n in range(1 + (run == 3))]).run for run in range(12)]
    every, few = cli("spend", "--json").json, trueup.spend(every_run=False)
    assert [run["name"] for run in every["runs"]] == [runs[3], *runs[:3:-1], *runs[2::-1]]
    assert few.model_dump(mode="json") == every | {"runs": every["runs"][:10]}
    assert "also lists 2 other runs" in cli("spend").out


def test_looking_at_spend_makes_no_ledger(cli):
    assert "No call has been made" in cli("spend").out
    assert not Path(".trueup").exists()


@pytest.mark.parametrize("arguments", ["--month 2027-13", "--limit -1", "--limit nan", "--limit 1 --no-limit"])
def test_bad_arguments(cli, arguments):
    assert cli("spend", *arguments.split()).code == 2


def test_a_limit_counts_this_months_earlier_calls_and_the_run_resumes_when_it_is_raised():
    start_project()
    trueup.judge(labelled(9), fresh=True)
    backdate()
    trueup.judge(labelled(5), fresh=True)
    trueup.set_monthly_limit(0.3)
    stopped = trueup.judge(labelled(40), budget=10)
    assert (stopped.exit_code, stopped.spend.calls, "monthly limit" in stopped.stopped) == (4, 25, True)
    assert dict(trueup.spend().limit) == {"usd": 0.3, "spent": 0.3, "set_aside": 0, "left": 0}
    trueup.set_monthly_limit(None)
    assert trueup.judge(labelled(40)).spend.calls == 15


def test_a_new_limit_binds_a_run_that_is_under_way(monkeypatch):
    start_project()
    monkeypatch.setattr(monthly_limit, "_SECONDS_BETWEEN_READS", 0)
    report = trueup.judge(
        labelled(50), concurrency=1, on_progress=lambda p: p.done == 1 and trueup.set_monthly_limit(0.1)
    )
    assert report.spend.calls == 10


def test_an_unknown_price_cannot_run_under_a_limit_and_a_free_judge_can():
    start_project("[judges.free]\nspec = 'python:mood_judge:judge'\nprice = {call = 0}")
    trueup.set_monthly_limit(0)
    with pytest.raises(trueup.InputError, match="monthly limit cannot be kept"):
        trueup.judge(labelled(3), judge=right)
    assert trueup.judge(labelled(3), judge="free").spend.calls == 3


def test_calls_wait_for_worst_cases_to_be_freed_and_only_a_lost_call_keeps_its_own(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    monkeypatch.setattr("trueup.runner.dispatch.FIRST_BACKOFF_SECONDS", 0)
    Path("rubric.md").write_text("Pass good answers.")
    faults = {2: Fault(drop=True), 3: Fault(429, headers={"retry-after": "0"})}
    with ScriptedServer(lambda number, _: faults.get(number, PASSING)) as server:
        judge = f"spec = 'openai:m'\nbase_url = '{server.openai_url}'\nmax_tokens = 1000\nprice = {{output = 100}}"
        Path("trueup.toml").write_text(f"[judges.api]\n{judge}")
        trueup.set_monthly_limit(0.35)
        assert trueup.judge(labelled(12), "rubric.md", "api").exit_code == 0
    limit = trueup.spend().limit
    assert (limit.spent, limit.set_aside) == (0.024, 0.1)
    assert server.peak_concurrency <= 3


def test_calls_in_flight_at_a_kill_still_count(monkeypatch):
    start_project()
    set_mood(seconds=60)
    trueup.set_monthly_limit(0.1)
    command = [*TRUEUP, "judge", write("cases.csv", labelled(30)), "--concurrency", "4"]
    with subprocess.Popen(command) as process:
        while len(calls()) < 4 and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    set_mood()
    later = spending._shifted(monthly_limit.now(), timedelta(seconds=30))
    monkeypatch.setattr(monthly_limit, "now", lambda: later)
    assert trueup.judge("cases.csv").exit_code == 4
    assert len(calls()) == 10
    assert dict(trueup.spend().limit) == {"usd": 0.1, "spent": 0.06, "set_aside": 0.04, "left": 0}


def test_twenty_processes_gating_at_once_lose_no_record_and_do_not_overspend():
    arm()
    set_mood(seconds=0.3)
    trueup.set_monthly_limit(trueup.spend().total.usd + 0.125)
    for n in range(20):
        Path(f"{n}.txt").write_text(f"good answer {n}")
    processes = [subprocess.Popen([*TRUEUP, "gate", f"{n}.txt", "--json"], stdout=subprocess.PIPE) for n in range(20)]
    outputs = [process.communicate()[0] for process in processes]
    assert sorted(process.returncode for process in processes) == [0] * 12 + [4] * 8
    assert len(calls()) == 12
    printed = {json.loads(output)["attempt"] for output in outputs}
    assert len(printed) == 20 and printed == {attempt for (attempt,) in sql("SELECT id FROM attempts")}
    assert dict(trueup.spend().limit) == {"usd": 2.125, "spent": 2.12, "set_aside": 0, "left": 0.005}
