"""CPU time and peak memory of each job, at one and at ten times its size.

Arguments choose groups of rows, by the names in JOBS. A command's figures include its start. Python and web figures are
for one call in a process that has made it before.
"""

import json
import random
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import inputs
import ledgers
from harness import TRUEUP, Provider, measure

import trueup

WARM = Path(__file__).with_name("warm.py").resolve()
ANY_FINDING = 0, 1, 3


def cli(line, **variables):
    return "CLI", measure(TRUEUP, *line.split(), codes=ANY_FINDING, fresh=False, **variables)


def warm(interface, call, arguments=None, **variables):
    given = [json.dumps(arguments)] if arguments else []
    cost = measure(sys.executable, WARM, interface.lower(), call, *given, fresh=False, **variables)
    return interface, replace(cost, cpu=float(Path("cpu.txt").read_text()))


def recorded(count, judges=1, trials=1, words=9, **kinds):
    """`kinds` says how many different values each further column has."""
    chance = random.Random(0)
    cases = [
        case | {name: f"{name}{n // 2 % many}" for name, many in kinds.items()}
        for n, case in enumerate(inputs.cases(count, words))
    ]
    inputs.write("cases.jsonl", cases)
    verdicts = (
        {"id": case["id"], "judge": f"maker{judge}-model", "trial": trial, "verdict": inputs.verdict(case, chance)}
        for judge in range(judges)
        for trial in range(1, trials + 1)
        for case in cases
    )
    return f"cases.jsonl --verdicts {inputs.write('verdicts.jsonl', verdicts)}"


def shapes(times):
    yield "`calibrate`", "30 judges of 200 cases", cli(f"calibrate {recorded(200, 30 * times, 2, author=3)}")
    yield "`calibrate`", "30 stages of 100 cases", cli(f"calibrate {recorded(3000 * times, 2, stage=30 * times)}")
    yield "`calibrate`", "5,000 groups of 4", cli(f"calibrate {recorded(20_000 * times, group=5000 * times)}")
    yield "`calibrate`", "200 authors", cli(f"calibrate {recorded(4000 * times, 2, author=200 * times)}")
    yield "`calibrate`", "200 texts of 60 kB", cli(f"calibrate {recorded(200, words=10_000 * times)}")


def verdicts(times):
    files, size = recorded(10_000 * times, judges=2), "10,000 cases, 2 judges"
    yield "`calibrate`", size, cli(f"calibrate {files}")
    yield "`report --errors`", size, cli("report --errors")
    yield "`errors`", size, warm("Python", "errors")
    yield "`pass-rate`", size, cli(f"pass-rate {files} --where judge=maker0-model")
    yield "`compare`", size, cli(f"compare {files} --map variant=judge --old maker0-model --new maker1-model")
    yield "`label`", size, cli(f"label {files} --judge maker0-model --export")


def live(times):
    ledgers.project()
    inputs.write("cases.jsonl", inputs.cases(1000 * times))
    yield "`judge`", "1,000 cases", cli("judge cases.jsonl --out out.csv --budget 100")
    yield "`calibrate`", "1,000 cases, judged before", cli("calibrate cases.jsonl --trials 1 --full --budget 100")
    yield "`probe`", "1,000 cases", cli("probe cases.jsonl --budget 100")
    inputs.write("few.jsonl", (case | {"role": "expert_reference"} for case in inputs.cases(20 * times)))
    yield "`anchor record`", "20 cases", cli("anchor record few.jsonl")
    inputs.write("long.jsonl", inputs.cases(50, words=10_000 * times))
    yield "`judge`", "50 texts of 60 kB", cli("judge long.jsonl --out long.csv")
    yield "`probe`", "50 texts of 60 kB", cli("probe long.jsonl")


def rubrics(times):
    ledgers.project()
    chance = random.Random(0)
    inputs.write("cases.jsonl", (c | {"label": inputs.verdict(c, chance, 0.2)} for c in inputs.cases(100 * times)))
    yield "`improve`", "100 cases", cli("improve cases.jsonl --judge openai:gpt-4o-mini", **Provider().variables)
    answer = {"score": 3, "confidence": "verified", "evidence_refs": ["site"]}
    checks = {f"check{n}": answer for n in range(200 * times)}
    items = [{"id": name, "title": name, "evaluation": "model_judgment", "allowed": [0, 3]} for name in checks]
    baseline = {name: answer | {"applicable": True} for name in checks}
    inputs.write("audit.filled.json", [{"sources": [{"id": "site", "text": "Open daily."}], "checks": baseline}])
    inputs.write("items.json", [{"items": items}])
    inputs.write("said.json", [{"models": [{"name": f"model {n}", "checks": checks} for n in range(10)]}])
    yield "`score`", "200 checks, 10 models", cli("score --rubric items.json --snapshot . --responses said.json")
    Path("long.md").write_text("\n".join(f"- {case['output']}." for case in inputs.cases(200 * times)))
    yield "`lint`", "200 lines", cli("lint long.md")


def attempts(times):
    ledgers.project()
    inputs.write("attempts.jsonl", ledgers.attempts(10_000 * times, stages=3))
    yield "`attempts import`", "10,000 attempts", cli("attempts import attempts.jsonl")
    yield "`capture`", "10,000 attempts", cli("capture --name first --per-pair 100")


def ledger(times):
    ledgers.gated(10_000 * times, 100_000 * times)
    size, signed = "10,000 gate runs, 100,000 replies", {"TRUEUP_TOKEN": ledgers.signed_in()}
    Path("work.txt").write_text("A good answer, and a new one.")
    for line in ("gate --stage s0 work.txt", "status", "report", "spend", "attempts audit", "pass-rate", "watch"):
        yield f"`{line.split(' --')[0]}`", size, cli(line, **signed)
    work = {"stage": "s0", "input": "Why?"}
    yield "`gate`", size, warm("Python", "gate", work | {"work": "A good one."}, **signed)
    yield "`POST /api/gate`", size, warm("web", "/api/gate", work | {"output": "Another good one."})
    for page, path in (("Quality", "/"), ("Runs", "/runs"), ("Spend", "/spend")):
        yield f"{page} page", size, warm("web", path)


def stages(times):
    ledgers.project()
    trueup.capture("first", cases=list(ledgers.attempts(400 * times, 4 * times)))
    size = "4 stages of 100 cases"
    yield "`calibrate --corpus`", size, cli("calibrate --corpus first --budget 100")
    yield "`repeat`", size, cli("repeat --budget 100")
    yield "`status`", size, cli("status")
    yield "`certificate`", size, cli("certificate")


def corpora(times):
    ledgers.project()
    for seed in range(1, 1 + 5 * times):
        trueup.calibrate([case | {"verdict": "pass"} for case in inputs.cases(2000, seed=seed)])
        trueup.errors()
    trueup.capture("first", cases=list(ledgers.attempts(500, 5)))
    size = "5 earlier corpora of 2,000"
    yield "`calibrate --corpus`", size, cli("calibrate --corpus first")
    yield "`repeat`", size, cli("repeat")


JOBS = {job.__name__: job for job in (shapes, verdicts, live, rubrics, attempts, ledger, stages, corpora)}


def run(job, times):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        return list(job(times))


def main(names):
    ledgers.of_this_folder_alone()
    print("| job | through | size at 1× | CPU-s at 1× | at 10× | MB at 1× | at 10× |\n|---|---|---|--:|--:|--:|--:|")
    for name in names:
        for (job, size, (through, one)), (*_, (_, ten)) in zip(run(JOBS[name], 1), run(JOBS[name], 10), strict=True):
            figures = f"{one.cpu:.2f} | {ten.cpu:.2f} | {one.megabytes:.0f} | {ten.megabytes:.0f}"
            print(f"| {job} | {through} | {size} | {figures} |", flush=True)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(JOBS):
        sys.exit(f"there are no rows named {', '.join(unknown)}. Choose from: {', '.join(JOBS)}")
    main(sys.argv[1:] or JOBS)
