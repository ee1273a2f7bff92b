import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import trueup

# What `mood` holds is no part of the fingerprint, so it stands for a provider that changes unannounced.
JUDGE = """
from pathlib import Path

def grade(case):
    with open("calls.log", "a") as log:
        log.write("call\\n")
    mood = Path("mood").read_text() if Path("mood").exists() else ""
    if mood == "mute":
        return "I would rather not say."
    bad = "BAD" in case["output"] or mood == "harsh"
    return {"verdict": "fail" if bad else "pass", "reason": "it is broken" if bad else "it works"}
"""
SETTINGS = '[stages.review]\nrubric = "review.md"\njudge = "python:judge.py:grade"\n'


class Team:
    """A project with one stage, whose judge fails exactly the work that says BAD."""

    def __init__(self):
        Path("judge.py").write_text(JUDGE)
        Path("review.md").write_text("Pass work that is correct.\n")
        self.configure()

    def configure(self, more="", settings=SETTINGS):
        Path("trueup.toml").write_text(settings + more)

    def rows(self, count=60, start=0, days_ago=1, **columns):
        return [
            {
                "id": f"a{number}",
                "stage": "review",
                "time": (datetime.now(UTC) - timedelta(days=days_ago)).isoformat(),
                "author": "claude-sonnet",
                "output": f"work {number} {'BAD' if number % 2 else 'fine'}" + "." * (number % 7),
                "outcome": "reworked" if number % 2 else "accepted",
            }
            | columns
            for number in range(start, start + count)
        ]

    def write(self, name, rows):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    def measure(self, rows=None, **scoring):
        """Captures the rows, scores them and repeats. Gives the repeat's report."""
        corpus = trueup.capture("sample", cases=rows or self.rows()).corpus
        return trueup.repeat(trueup.score_corpus(corpus, **scoring).run)

    def arm(self, rows=None):
        report = self.measure(rows)
        assert self.pair.armed, report.pairs
        return report

    def gate(self, work="this is BAD", **options):
        return trueup.gate(work, stage="review", **options)

    def mood(self, mood):
        Path("mood").write_text(mood)

    @property
    def pair(self):
        (pair,) = trueup.status().pairs
        return pair

    @property
    def calls(self):
        return Path("calls.log").read_text().count("\n") if Path("calls.log").exists() else 0


@pytest.fixture
def team():
    return Team()
