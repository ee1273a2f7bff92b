"""Attempts, the samples drawn from them, and the audit."""

from datetime import UTC, datetime

import pytest

import trueup
from trueup.ledger import attempts
from trueup.ledger.frames import load_corpus
from trueup.project.project import Project
from trueup.read.times import moment


def frozen(report):
    with Project() as project:
        return load_corpus(project.ledger, report.corpus).frame.to_dicts()


def test_importing_twice_changes_nothing_and_undoes_no_correction(team):
    rows = team.rows(4, time="2099-01-01")
    unnamed = [{name: value for name, value in row.items() if name != "id"} for row in (*rows[:1], *rows[:1])]
    assert trueup.import_attempts(rows + unnamed).added == 6
    trueup.settle("a0", "reworked")
    again = trueup.import_attempts(rows + unnamed)
    assert (again.added, again.settled, again.unchanged) == (0, 0, 6)
    assert {row["id"]: row["label"] for row in frozen(trueup.capture("all"))}["a0"] == "fail"


def test_a_later_file_or_call_settles_an_attempt(team):
    trueup.import_attempts(team.rows(2, outcome="unsettled"))
    recorded = trueup.record_attempt("more work", stage="review", author="me", time=datetime.now(UTC))
    outcomes = [{"id": "a1", "outcome": "Accepted "}, {"id": recorded.id, "outcome": "reworked"}]
    assert trueup.import_attempts(outcomes).settled == 2
    assert {row["id"] for row in frozen(trueup.capture("all"))} == {"a1", recorded.id}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcome": "maybe"}, "line 2: outcome 'maybe'"),
        ({"time": "03/04/2026"}, "line 2: time '03/04/2026'"),
        ({"id": "a0"}, "line 2: the id 'a0' belongs to other work"),
        ({"id": "a1"}, "line 2: the id 'a1' repeats"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_recorded(team, cli, change, message):
    trueup.import_attempts(team.rows(1))
    first, second = team.rows(2, start=1)
    ran = cli("attempts", "import", team.write("more.jsonl", [first, second | change]))
    assert ran.code == 2 and message in ran.err
    assert trueup.capture("all").cases == 1


@pytest.mark.parametrize(
    "text",
    [
        "2026-09-30T14:00:00Z",
        "2026-09-30 16:00+02:00",
        "2026/09/30 14:00",
        "1790776800",
        "1790776800000",
        "30.09.2026 14:00",
        "9/30/2026 2:00 PM",
        "30 Sep 2026 14:00",
    ],
)
def test_times_in_other_spellings(text):
    assert moment(text) == "2026-09-30T14:00:00.000000+00:00"


def test_one_plain_date_tells_how_to_read_the_others(team):
    trueup.import_attempts(team.rows(1, time="03/04/2020") + team.rows(1, start=1, time="25/03/2020"))
    assert [row["id"] for row in frozen(trueup.capture("april", since="2020-04-01"))] == ["a0"]


def test_a_capture_is_balanced_and_its_weights_restore_the_population(team):
    busy = team.rows(900, outcome="accepted") + team.rows(100, start=900, outcome="reworked")
    trueup.import_attempts(busy + team.rows(8, start=1000, stage="Plan") + team.rows(50, start=2000, days_ago=100))
    report = trueup.capture("sample")
    assert [(p.stage, p.accepted, p.reworked, p.available) for p in report.pairs] == [
        ("plan", 4, 4, 8),
        ("review", 15, 15, 1000),
    ]
    assert "half the time" in report.notes[0] and "--per-pair 100" in report.notes[0]
    accepted = [row for row in frozen(report) if (row["stage"], row["label"]) == ("review", "pass")]
    assert sum(float(row["weight"]) for row in accepted) == pytest.approx(900)
    assert float(accepted[0]["inclusion"]) == pytest.approx(15 / 900)
    scored = trueup.score_corpus(judge="python:judge.py:grade").results
    assert {result.stage: result.figures["prevalence"] for result in scored} == pytest.approx(
        {"plan": 0.5, "review": 0.1}
    )
    assert trueup.capture("again").corpus == report.corpus != trueup.capture("other", seed=1).corpus
    assert trueup.capture("long", window="20w").pairs[1].available == 1050
    assert [p.accepted + p.reworked for p in trueup.capture("few", candidates=20).pairs] == [8, 12]


def test_a_corpus_does_not_change_with_its_attempts(team):
    trueup.import_attempts(team.rows(4))
    report = trueup.capture("sample")
    before = frozen(report)
    trueup.settle("a0", "reworked")
    assert frozen(report) == before != frozen(trueup.capture("later"))


def test_gated_work_enters_only_through_the_audit_in_turn(team, monkeypatch):
    team.configure("[audit]\npasses = 0.25\nfails = 0.5\n")
    team.arm()
    team.configure("[audit]\npasses = 0.001\nfails = 0.001\n")  # Too late to starve the audit.
    draws = iter([0.4, 0.4, 0.2, 0.6])
    monkeypatch.setattr("secrets.SystemRandom.random", lambda _: next(draws))
    failed, undrawn, passed, _ = (team.gate(work).attempt for work in ("BAD", "fine", "good", "BAD too"))
    assert [one.id for one in trueup.audit_queue().attempts] == [failed, passed] and team.pair.open_audits == 2
    with pytest.raises(trueup.InputError, match="not drawn"):
        trueup.audit(undrawn, "accepted")

    trueup.settle(failed, "reworked")  # The gate's own doing.
    trueup.settle(undrawn, "accepted")
    trueup.audit(passed, "accepted")  # Out of turn.
    with pytest.raises(trueup.InputError, match="2 more will once the queue is answered"):
        trueup.capture("gated")

    trueup.audit(failed, "accepted")
    rows = frozen(trueup.capture("gated"))
    assert {row["id"]: (row["label"], row["weight"]) for row in rows} == {failed: ("pass", "2"), passed: ("pass", "4")}
    with Project() as project:
        audited = attempts.audited(project.ledger, team.pair.arming.id)
    assert [(one.verdict, one.weight) for one in audited] == [("fail", 2), ("pass", 4)]


def test_rework_under_an_armed_gate_cannot_be_imported_as_truth(team):
    team.arm()
    team.gate("work 1 BAD.")
    before, during = team.rows(4), team.rows(10, start=4, days_ago=0)
    assert "11 were made while" in trueup.import_attempts(before + during).notes[0]
    trueup.disarm()
    trueup.import_attempts(team.rows(2, start=20, days_ago=0))
    assert {row["id"] for row in frozen(trueup.capture("all"))} == {"a0", "a2", "a3", "a20", "a21"}


def test_a_capture_is_spread_over_tasks_with_equal_chances(team):
    trueup.import_attempts([row | {"task": f"t{n // 4}"} for n, row in enumerate(team.rows(40, outcome="accepted"))])
    samples = [frozen(trueup.capture("sample", per_pair=10, seed=seed)) for seed in range(25)]
    assert all(len({row["group"] for row in sample}) == 10 for sample in samples)
    assert len({row["id"] for sample in samples for row in sample}) == 40


@pytest.mark.parametrize(
    "text",
    [
        "Wed, 30 Sep 2026 14:00:00 GMT",
        "Wed Sep 30 09:00:00 2026 -0500",
        "2026/9/30 14:00",
        "9/30/26 14:00",
        "9/30/2026, 2:00:00\u202fPM",
        "Sep 30 2026 2:00 PM",
        "30.09.26 14:00",
        "1790776800000000",
    ],
)
def test_times_as_logs_and_spreadsheets_write_them(text):
    assert moment(text) == "2026-09-30T14:00:00.000000+00:00"


@pytest.mark.parametrize("text", ["26/09/30", "03/04/26"])
def test_a_short_year_is_never_guessed(text):
    with pytest.raises(ValueError, match="write it as"):
        moment(text)


def test_attempts_may_hold_their_work_as_text_and_capture_asks_for_authors(team):
    rows = [{"id": row["id"], "text": row["output"], "outcome": row["outcome"]} for row in team.rows()]
    assert trueup.import_attempts(rows, stage="review").added == 60
    size, authors = trueup.capture("first", per_pair=60).notes
    assert "one time in five" in size and "No case names its author in: review" in authors
    assert trueup.score_corpus().results[0].checks["kappa"].value == 1


def test_a_number_beyond_any_clock_is_no_time():
    assert moment("1790776800000000000") == moment("1790776800")
    with pytest.raises(ValueError, match="not a date"):
        moment("1e30")
