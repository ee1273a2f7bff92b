"""What a job starts from. Each scene fills the working folder, at `times` its size, and may name things in it."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

import inputs
import polars as pl

import trueup


def judges(times):
    """30 judges of 200 cases"""
    _recorded(200, 30 * times, trials=2, author=3)


def stages(times):
    """30 stages of 100 cases"""
    _recorded(3000 * times, 2, stage=30 * times)


def groups(times):
    """5,000 groups, 200 authors"""
    _recorded(20_000 * times, 2, group=5000 * times, author=200 * times)


def long_texts(times):
    """200 texts of 60 kB"""
    _recorded(200, words=10_000 * times)


def verdicts(times):
    """10,000 cases, 2 judges"""
    _recorded(10_000 * times, 2)


def labelling(times):
    """10,000 cases, 20 labelled"""
    inputs.write("cases.jsonl", (case | {"verdict": case.pop("label")} for case in inputs.cases(10_000 * times)))
    queue = trueup.label("cases.jsonl").labelling
    for _ in range(20 * times):
        last = trueup.next_to_label().case
        trueup.give_label(last.id, "pass" if "good" in last.text("output") else "fail")
    return {"queue": queue, "next": trueup.next_to_label().case.id}


def large_run(times):
    """a run of 100,000 cases"""
    n = pl.int_range(100_000 * times)
    good, right = n % 2 == 0, n.hash(1) % 20 > 0
    texts = {name: pl.format(f"The {name} about parcel {{}}.", n.hash(2)) for name in ("input", "output", "reason")}
    cases = pl.select(**texts, id=n, label=good, verdict=good == right, variant=pl.lit("rubric"))
    return {"run": trueup.calibrate(cases).run}


def many_runs(times):
    """5 runs of each of 3 kinds"""
    _recorded(2000, 2)
    for _ in range(5 * times):
        trueup.calibrate("cases.jsonl", verdicts="verdicts.jsonl", columns={"variant": "judge"})
        trueup.compare("cases.jsonl", verdicts="verdicts.jsonl", columns={"variant": "judge"}, old="m0", new="m1")
        trueup.judge(list(inputs.cases(200)))


def cases(times):
    """500 cases"""
    inputs.write("cases.jsonl", inputs.cases(500 * times))


def long_cases(times):
    """50 texts of 60 kB"""
    inputs.write("cases.jsonl", inputs.cases(50, words=10_000 * times))


def few_cases(times):
    """100 cases"""
    chance = random.Random(0)
    inputs.write("cases.jsonl", (c | {"label": inputs.verdict(c, chance, 0.2)} for c in inputs.cases(100 * times)))
    Path("new.md").write_text("Pass an answer that is very good.")


def references(times):
    """20 cases"""
    inputs.write("cases.jsonl", (case | {"role": "expert_reference"} for case in inputs.cases(20 * times)))


def prose(times):
    """200 lines"""
    Path("notes").mkdir()
    lines = "\n".join(f"- {case['output']}." for case in inputs.cases(200 * times))
    Path("notes/SKILL.md").write_text(f"---\nname: notes\ndescription: Writes notes.\n---\n{lines}")
    checklist = ["[critical] Is right", "Is short", "Is kind"]
    tasks = [{"kind": kind, "prompt": kind, "checklist": checklist} for kind in ("median", "edge", "hold-out")]
    inputs.write("tasks.yaml", [{"stakes": "standard", "scenarios": tasks}])


def audit(times):
    """200 checks, 10 models"""
    answer = {"score": 3, "confidence": "verified", "evidence_refs": ["site"]}
    checks = {f"check{n}": answer for n in range(200 * times)}
    items = [{"id": name, "title": name, "evaluation": "model_judgment", "allowed": [0, 3]} for name in checks]
    baseline = {name: answer | {"applicable": True} for name in checks}
    inputs.write("audit.filled.json", [{"sources": [{"id": "site", "text": "Open daily."}], "checks": baseline}])
    inputs.write("items.json", [{"items": items}])
    inputs.write("said.json", [{"models": [{"name": f"model {n}", "checks": checks} for n in range(10)]}])


def attempts(times):
    """5,000 attempts"""
    rows = list(_attempts(5000 * times, 3))
    inputs.write("attempts.jsonl", rows)
    inputs.write("attempts.json", [{"attempts": rows}])


def imported(times):
    """5,000 attempts"""
    trueup.import_attempts(list(_attempts(5000 * times, 3)))


def captured(times):
    """2 stages of 100 cases, 2 earlier corpora"""
    for seed in range(1, 1 + 2 * times):
        trueup.calibrate([case | {"verdict": "pass"} for case in inputs.cases(2000, seed=seed)])
        trueup.errors()
    trueup.capture("first", cases=list(_attempts(200 * times, 2 * times)))


def armed(times):
    """2 armed stages"""
    _arm(2 * times)


def gated(times):
    """10,000 gate runs, 100,000 replies"""
    _arm(1)
    Path("work.txt").write_text("A good answer, and a new one.")
    decision, runs = trueup.gate("A good answer.", stage="s0"), 10_000 * times
    its = f"run = '{decision.run}'"
    # One real decision, copied.
    with closing(sqlite3.connect(".trueup/ledger.db")) as database, database:
        _copy(database, "runs", f"id = '{decision.run}'", runs, id="id || n", signature="signature || n")
        _copy(database, "subtotals", its, runs, id="NULL", run="run || n")
        own = {"id": "id || n", "run": "run || n", "content": "content || n", "audited": "n % 10 = 0"}
        _copy(database, "attempts", its, runs, number="NULL", **own)
        _copy(database, "replies", its, 10 * runs, id="NULL", key="key || n", run=f"run || (1 + n % {runs})")
    return {"attempt": f"{decision.attempt}10"}


def members(times):
    """20 members"""
    with trueup.acting_as(token := trueup.add_member("owner").token):
        for n in range(20 * times):
            trueup.add_member(f"member{n}")
    Path("trueup.toml").write_text(Path("trueup.toml").read_text() + "[bars.kappa]\ntarget = 0.5\n")
    return {"token": token}


def nothing(times):
    """"""


def build(scene, times):
    """Every scene has a rubric, a judge that answers at once, and an owner."""
    Path("rubric.md").write_text("Pass an answer that is good.")
    Path("judge.py").write_text('def grade(case): return "pass" if "good" in case["output"] else "fail"')
    judge = '[judges.own]\nspec = "python:judge.py:grade"\nprice = {call = 0.0001}\n'
    Path("trueup.toml").write_text(f'rubric = "rubric.md"\njudge = "own"\n{judge}')
    named = scene(times) or {}
    return named if "token" in named else named | {"token": trueup.add_member("owner").token}


def _recorded(count, judges=1, trials=1, words=9, **kinds):
    """`kinds` says how many different values each further column has."""
    chance = random.Random(0)
    rows = [
        case | {name: f"{name}{n // 2 % many}" for name, many in kinds.items()}
        for n, case in enumerate(inputs.cases(count, words))
    ]
    inputs.write("cases.jsonl", rows)
    answers = (
        {"id": case["id"], "judge": f"m{judge}", "trial": trial, "verdict": inputs.verdict(case, chance)}
        for judge in range(judges)
        for trial in range(1, trials + 1)
        for case in rows
    )
    inputs.write("verdicts.jsonl", answers)


def _attempts(count, stages):
    for n, case in enumerate(inputs.cases(count)):
        yield case | {"stage": f"s{n // 2 % stages}", "author": "claude", "task": f"task {n // 2}"}


def _arm(stages):
    trueup.capture("first", cases=list(_attempts(100 * stages, stages)))
    trueup.score_corpus()
    assert all(pair.armed for pair in trueup.repeat().pairs)


def _copy(database, table, which, times, **changed):
    columns = [changed.get(name, f'"{name}"') for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
    database.execute(
        f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {times}) "
        f"INSERT INTO {table} SELECT {', '.join(columns)} FROM (SELECT * FROM {table} WHERE {which}), copies"
    )
