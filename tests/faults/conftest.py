import contextlib
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import faulty


@dataclass
class Undisturbed:
    """How a command goes when nothing befalls it."""

    code: int
    findings: dict
    calls: int

    def check(self, ran):
        assert (ran.code, _findings(ran)) == (self.code, self.findings)


def _findings(ran):
    found = {key: ran.json.get(key) for key in ("state", "fixtures", "direction", "flaws", "dressings", "counts")}
    found["results"] = [
        {name: (check["state"], check["value"], check["low"]) for name, check in result["checks"].items()}
        for result in ran.json.get("results", [])
    ]
    found["armed"] = [pair["armed"] for pair in ran.json.get("pairs", [])]
    return found | {"table": (table := Path("verdicts.csv")).exists() and table.read_text()}


@pytest.fixture
def ready_for(cli, monkeypatch, tmp_path_factory):
    """Sets the project up for a command, and tries that command in a twin of it."""

    def set_up(name):
        faulty.write_project()
        if name in ("score", "repeat"):
            assert cli("capture", "--name", "first", "--from", "cases.csv").code == 0
        if name == "repeat":
            assert cli(*faulty.COMMANDS["score"]).code == 3
            Path("calls.log").unlink()

    def ready(name):
        with contextlib.chdir(tmp_path_factory.mktemp("twin")), monkeypatch.context() as twin:
            twin.delenv("TRUEUP_DB", raising=False)
            set_up(name)
            ran = cli(*faulty.COMMANDS[name], "--json")
            undisturbed = Undisturbed(ran.code, _findings(ran), faulty.calls())
        set_up(name)
        return undisturbed

    return ready
