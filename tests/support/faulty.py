"""Runs `trueup` in a child process that dies, or runs out of disk, at a chosen moment."""

import os
import subprocess
import sys
from pathlib import Path

from support.corpora import labelled, write

JUDGE = """\
import json

def judge(case):
    with open("calls.log", "a") as log:
        print(1, file=log)
    return json.dumps({"reason": "because " * 100, "verdict": "pass" if "good" in case["output"] else "fail"})
"""

IN_FLIGHT = 2
_ASKING = ["--judge", "python:counted.py:judge", "--concurrency", str(IN_FLIGHT)]
COMMANDS = {
    "score": ["calibrate", "--corpus", "first", "--rubric", "old.md", *_ASKING],
    "repeat": ["repeat", "--concurrency", str(IN_FLIGHT)],
    "compare": ["compare", "few.csv", "--rubric", "old.md", "--rubric", "new.md", *_ASKING],
    "probe": ["probe", "few.csv", "--rubric", "old.md", *_ASKING],
    "judge": ["judge", "cases.csv", "--rubric", "old.md", "--out", "verdicts.csv", *_ASKING],
}


def write_project():
    Path("counted.py").write_text(JUDGE)
    Path("old.md").write_text("Pass a good answer.\n")
    Path("new.md").write_text("Pass an answer that is good.\n")
    write("cases.csv", labelled(100))
    write("few.csv", labelled(12))


def calls():
    return len(Path("calls.log").read_text().splitlines()) if Path("calls.log").exists() else 0


def start(arguments, *, after_calls=0, die_at=0, most_bytes=0, stdout=subprocess.PIPE):
    """It dies `die_at` ledger statements after its call number `after_calls`. No file may grow past `most_bytes`."""
    command = [sys.executable, "-m", __name__, str(after_calls), str(die_at), str(most_bytes), *arguments]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=environment)


def _main(after_calls, die_at, most_bytes):
    import itertools
    import resource
    import runpy
    import signal

    from sqlalchemy import Engine, event

    statements = itertools.count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def count(*_):
        if die_at and calls() >= after_calls and next(statements) == die_at:
            os.kill(os.getpid(), signal.SIGKILL)

    if most_bytes:
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    runpy.run_module("trueup", run_name="__main__")


if __name__ == "__main__":
    _main(*[int(sys.argv.pop(1)) for _ in range(3)])
