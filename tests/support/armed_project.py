"""A project whose judge is armed, and can be made worse without its fingerprint changing."""

import json
from pathlib import Path

from support.corpora import labelled

import trueup

SETTINGS = """\
judge = "paid"

[judges.paid]
spec = "python:mood_judge:judge"
price = {call = 0.01}
"""

# Its mood stands for whatever a provider may change behind a model's name.
JUDGE = """\
import json, pathlib, time

def judge(case):
    mood = json.loads(pathlib.Path("mood.json").read_text())
    with open("calls.log", "a") as log:
        print(case["output"], file=log)
    time.sleep(mood.get("seconds", 0))
    good = "good" in case["output"]
    number = int(case["output"].split()[2]) // 2
    wrong = number % 100 * 37 % 100 < mood.get("false_fails" if good else "misses", 0) or "tricky" in case["output"]
    return mood.get("reply") or ("pass" if good != wrong else "fail")
"""


def set_mood(**mood):
    """`false_fails` and `misses` are percentages of the cases."""
    Path("mood.json").write_text(json.dumps(mood))


def calls():
    return Path("calls.log").read_text().splitlines() if Path("calls.log").exists() else []


def start_project(settings=""):
    Path("trueup.toml").write_text(SETTINGS + settings)
    Path("mood_judge.py").write_text(JUDGE)
    set_mood()


def arm(settings=""):
    start_project(settings)
    trueup.capture("first", cases=labelled(100))
    trueup.score_corpus()
    trueup.repeat()
    assert [pair.armed for pair in trueup.status().pairs] == [True]
    Path("calls.log").unlink()
