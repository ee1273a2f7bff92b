"""A limit on the size of the child's files stands for a disk that fills up."""

from pathlib import Path

import pytest
from support import faulty
from support.ledger import sql

import trueup

pytestmark = pytest.mark.sqlite


def complaint_of(child):
    _, said = child.communicate(timeout=120)
    [line] = said.splitlines()
    assert line.startswith("trueup: ")
    return line


@pytest.mark.parametrize("name", ["repeat", "compare"])
def test_a_run_stops_paying_says_why_and_resumes(cli, ready_for, name):
    undisturbed = ready_for(name)
    [(before,)] = sql("SELECT count(*) FROM replies")
    child = faulty.start(faulty.COMMANDS[name], most_bytes=400_000)
    line = complaint_of(child)
    assert child.returncode == 4
    assert "ledger.db" in line and "disk" in line and "resumes" in line
    assert sql("PRAGMA integrity_check") == [("ok",)]
    paid, kept = faulty.calls(), sql("SELECT count(*) FROM replies")[0][0] - before
    assert 0 < kept < undisturbed.calls
    assert paid - kept <= faulty.IN_FLIGHT

    undisturbed.check(cli(*faulty.COMMANDS[name], "--json"))
    assert faulty.calls() - paid == undisturbed.calls - kept


def test_a_ledger_begun_on_a_full_disk_is_finished_later_and_kept_out_of_git(cli, ready_for):
    undisturbed = ready_for("judge")
    assert ".trueup" in complaint_of(faulty.start(faulty.COMMANDS["judge"], most_bytes=1))
    assert faulty.calls() == 0
    Path(".trueup/.gitignore").write_text("")
    undisturbed.check(cli(*faulty.COMMANDS["judge"], "--json"))
    assert Path(".trueup/.gitignore").read_text() == "*\n"


def test_a_disk_too_full_to_open_the_ledger_is_not_bad_input():
    trueup.record_attempt("some work")
    child = faulty.start(["status"], most_bytes=1)
    assert "disk" in complaint_of(child) and child.returncode == 4


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("format", ["text", "json"])
def test_a_report_that_cannot_be_written_is_not_taken_for_a_failed_check(format):
    with Path("/dev/full").open("w") as report:
        child = faulty.start(["status", "--format", format], stdout=report)
        assert "the report cannot be written" in complaint_of(child)
    assert child.returncode == 4
