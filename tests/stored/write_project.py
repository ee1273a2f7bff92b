"""Writes tests/stored/VERSION: a project as this version leaves it. Its cases are made up and model-labelled."""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import trueup

FILES = {
    "trueup.toml": 'rubric = "rubric.md"\njudge = "own"\n\n'
    '[judges.own]\nspec = "python:own_judge:judge"\nprice = {call = 0.001}\n',
    "rubric.md": "Pass an answer that names its source.\n",
    "kinder.md": "Pass an answer that names its source, in any form.\n",
    "own_judge.py": "def judge(case):\n"
    '    return {"reason": "By its source.", "verdict": "Source" in case["output"]}\n',
    "controls.csv": "id,role,output\nthin,negative_control,It is so.\nfull,expert_reference,It is so. Source: é.\n",
}
COMMANDS = [
    "calibrate cases.jsonl --full",
    "attempts import cases.jsonl",
    "capture --name first --per-pair 100",
    "calibrate --corpus first",
    "repeat",
    "certificate",
    "gate kinder.md",
    "watch",
    "compare cases.jsonl --rubric rubric.md --rubric kinder.md",
    "anchor record controls.csv --rubric rubric.md --copy",
    "judge controls.csv",
    "spend --limit 50",
]

folder = Path(__file__).parent / trueup.__version__
folder.mkdir()
os.chdir(folder)
for name, text in FILES.items():
    Path(name).write_text(text)
with Path("cases.jsonl").open("w") as file:
    for n in range(100):
        case = {"id": n, "output": f"It is {n}." + " Source: the manual." * (n % 2), "author": "claude"}
        print(json.dumps(case | {"label": n % 2, "outcome": "accepted" if n % 2 else "reworked"}), file=file)

person = {"PATH": os.environ["PATH"], "LOGNAME": "maintainer", "PYTHONDONTWRITEBYTECODE": "1"}
for command in COMMANDS:
    ran = subprocess.run([sys.executable, "-m", "trueup", *command.split()], env=person, capture_output=True, text=True)
    assert ran.returncode in (0, 1, 3), (command, ran.stderr)

with sqlite3.connect(".trueup/ledger.db") as ledger:
    ledger.execute("VACUUM INTO 'ledger.db'")
Path("ledger.db.gz").write_bytes(gzip.compress(Path("ledger.db").read_bytes(), mtime=0))
Path("ledger.db").unlink()
shutil.rmtree(".trueup")
