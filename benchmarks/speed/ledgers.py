"""Workspaces that have been in use for a long time, made quickly."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import inputs

import trueup

JUDGE = "python:judge.py:grade"


def project():
    Path("rubric.md").write_text("Pass an answer that is good.")
    Path("judge.py").write_text('def grade(case): return "pass" if "good" in case["output"] else "fail"')
    Path("trueup.toml").write_text(
        f'rubric = "rubric.md"\njudge = "own"\n[judges.own]\nspec = "{JUDGE}"\nprice = {{call = 0.001}}\n'
    )


def attempts(count, stages=1, seed=0):
    for n, case in enumerate(inputs.cases(count, seed=seed)):
        yield case | {"stage": f"s{n // 2 % stages}", "author": "claude", "task": f"task {n // 2}"}


def armed(stages=1):
    project()
    trueup.capture("first", cases=list(attempts(100 * stages, stages)))
    trueup.score_corpus()
    assert all(pair.armed for pair in trueup.repeat().pairs)


def gated(runs, replies):
    """An armed stage that has decided so many times, copied from one real decision."""
    armed()
    run = trueup.gate("A good answer.", stage="s0").run
    with closing(sqlite3.connect(".trueup/ledger.db")) as database, database:
        _copy(database, "runs", f"id = '{run}'", runs, id="id || n", signature="signature || n")
        _copy(database, "subtotals", f"run = '{run}'", runs, id="NULL", run="run || n")
        own = {"id": "id || n", "run": "run || n", "content": "content || n", "audited": "n % 10 = 0"}
        _copy(database, "attempts", f"run = '{run}'", runs, number="NULL", **own)
        _copy(database, "replies", f"run = '{run}'", replies, id="NULL", key="key || n", run=f"run || (1 + n % {runs})")


def signed_in():
    """The token of the workspace's owner, which also stands in token.txt."""
    if not (file := Path("token.txt")).exists():
        file.write_text(trueup.add_member("owner").token)
    return file.read_text()


def of_this_folder_alone():
    for name in ("TRUEUP_DB", "TRUEUP_URL", "TRUEUP_TOKEN"):
        os.environ.pop(name, None)


def _copy(database, table, which, times, **changed):
    columns = [changed.get(name, f'"{name}"') for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
    database.execute(
        f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {times}) "
        f"INSERT INTO {table} SELECT {', '.join(columns)} FROM (SELECT * FROM {table} WHERE {which}), copies"
    )
