"""Opening a labelling, giving labels, and what becomes of them."""

import csv
import json
from pathlib import Path

import pytest
from support.armed_project import calls, start_project
from support.corpora import labelled, recorded, write

import trueup
from trueup.features.label.queue import reveal_verdict


def opened(**options):
    return trueup.label("cases.jsonl", verdicts="verdicts.csv", **options)


def exported(name="cases.labelled.csv"):
    trueup.resume_labelling()
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_from_no_labels_to_a_judge_armed_on_the_hold_out(cli, answer):
    start_project()
    cases = labelled(130)
    write("chats.jsonl", [case | {"label": None} for case in cases])
    first = cli("label", "chats.jsonl", "--export", "--json")
    assert (first.code, first.json["spend"]["calls"], first.json["out"]) == (3, 260, None)

    answer({case["id"]: case["label"] for case in cases}, 110)
    done = cli("label", "chats.jsonl", "--export", "--json")
    assert (done.code, done.json["spend"]["calls"], done.json["labelled"]) == (0, 0, 110)
    trail = done.json["trail"]
    assert trail[-1]["high"] - trail[-1]["low"] < (trail[0]["high"] - trail[0]["low"]) / 2
    assert cli(*done.json["calibrate"].split()[1:]).code == 0
    assert len(calls()) == 260

    held = trueup.capture("held", cases="chats.labelled.csv", where={"role": "holdout"})
    assert 45 <= held.cases == done.json["held_out"] <= 65
    trueup.score_corpus()
    assert trueup.repeat().results[0].figures["alpha"] == 0.01
    assert [pair.armed for pair in trueup.status().pairs] == [True]


def test_calibrate_reads_the_weights_and_gives_the_pages_figures(unlabelled, answer):
    truth = unlabelled()
    opened()
    answer(truth, 40)
    rows, progress = exported(), trueup.label_progress()
    assert sum(float(row["weight"]) for row in rows) == pytest.approx(200)
    assert len({row["weight"] for row in rows}) > 1
    assert all(float(row["weight"]) * float(row["inclusion"]) == pytest.approx(1) for row in rows)
    kappa = trueup.calibrate("cases.labelled.csv", verdicts="verdicts.csv").results[0].checks["kappa"]
    assert (kappa.value, kappa.low) == pytest.approx((progress.checks["kappa"].value, progress.checks["kappa"].low))
    assert kappa.value == pytest.approx(1 - 2 * 13 / 200, abs=0.001)


def test_undo_and_labels_that_do_not_count_yet(unlabelled, answer):
    truth = unlabelled()
    opened()
    given = answer(truth, 12)
    trueup.undo_label(given[8])
    assert trueup.next_to_label().case.id == given[8]
    assert [(row["id"], row["label"], row["weight"], row["human_labels"]) for row in exported()[8:]] == [
        (case, "", "", json.dumps([truth[case]])) for case in given[9:]
    ]
    trueup.give_label(given[8], None)
    assert (trueup.label_progress().labelled, exported()[8]["label"]) == (12, "")


def test_labels_outlive_a_new_judge_but_not_new_work_or_another_rubric(unlabelled, answer):
    truth = unlabelled()
    opened(name="tone")
    answer(truth, 6)
    other = opened(name="Tone", judge="other")
    assert other.labelled + other.waiting == 6
    assert "labels under tone" in opened(name="facts").notes[0]
    unlabelled(output="rewritten")
    assert opened(name="tone").by_member == {}


def test_a_look_at_the_verdict_makes_the_label_final_and_spares_the_hold_out(unlabelled, answer):
    truth = unlabelled()
    opened()
    with pytest.raises(trueup.InputError, match="only after your label"):
        reveal_verdict(trueup.next_to_label().case.id)
    answer(truth, 10)
    held, free = ([row["id"] for row in exported() if row["role"] == role] for role in ("holdout", ""))
    with pytest.raises(trueup.InputError, match="held out"):
        reveal_verdict(held[0])
    assert reveal_verdict(free[0]).reason == "a reason of the judge's"
    for change in (lambda: trueup.undo_label(free[0]), lambda: trueup.give_label(free[0], "pass")):
        with pytest.raises(trueup.InputError, match="final"):
            change()

    start_project()
    Path("edited.md").write_text("Pass good answers.")
    trueup.capture("all", cases="cases.labelled.csv")
    (scored,) = trueup.score_corpus(rubric="edited.md").results
    assert scored.cases == len(held)
    assert scored.figures["alpha"] == 0.05 / 2  # The judge of the labelling has had its chance on them.


def test_groups_are_held_out_whole(answer):
    cases = [case | {"group": f"g{n // 2}"} for n, case in enumerate(labelled(40))]
    trueup.label(cases, verdicts=recorded(cases))
    rows = exported("labelled.csv")
    assert len({(row["group"], row["role"]) for row in rows}) == 20
    assert {row["role"] for row in rows} == {"holdout", ""}


def test_two_labellers_share_the_work_and_overlap_on_some(unlabelled, answer, monkeypatch):
    truth = unlabelled()
    opened()

    def as_(name):
        monkeypatch.setenv("USER", name)

    as_("first")
    firsts = answer(truth, 11)
    before_first = trueup.next_to_label().case.id
    as_("second")
    flipped = truth | {firsts[5]: {"pass": "fail", "fail": "pass"}[truth[firsts[5]]]}
    seconds = answer(flipped, 4)
    assert seconds[:3] == firsts[::5]
    assert seconds[3] not in (*firsts, before_first)
    progress = trueup.label_progress()
    assert (progress.labellers.cases, progress.by_member) == (3, {"first": 11, "second": 4})
    assert [exported()[5][name] for name in ("label", "labelled_by")] == [truth[firsts[5]], "first, second"]
    as_("third")
    assert trueup.next_to_label().case.id == firsts[5]


def test_an_agent_gives_no_label(unlabelled, cli, monkeypatch):
    unlabelled()
    monkeypatch.setenv("AI_AGENT", "1")
    opened()
    with pytest.raises(trueup.NotAllowedError):
        trueup.give_label("c1", "pass")
    refused = cli("label", "cases.jsonl", "--verdicts", "verdicts.csv")
    assert (refused.code, "only a person" in refused.err) == (2, True)
    assert trueup.label_progress().by_member == {}


def test_notes_and_marks_are_exported_as_text(unlabelled):
    unlabelled(output="=1+1 is three")
    opened()
    case = trueup.next_to_label().case.id
    trueup.give_label(case, "Rejected", note="@SUM(A1)", issues=[{"quote": "three", "description": "two"}])
    (row,) = exported()
    assert (row["label"], row["output"], row["label_notes"]) == ("fail", "'=1+1 is three", "'@SUM(A1)")
    assert json.loads(row["known_issues"]) == [{"description": "two", "quote": "three", "start": 8, "end": 13}]


def test_with_nothing_to_label_no_page_opens(cli):
    ran = cli("label")
    assert ran.code == 2 and "trueup label CASES" in ran.err


def test_nobody_labels_for_a_judge_that_gives_no_verdicts():
    cases = [{"output": f"answer {n}"} for n in range(10)]
    with pytest.raises(trueup.InputError, match="20 of 20 answers hold no verdict"):
        trueup.label(cases, judge=lambda case: "hm")
    report = trueup.label(cases, judge=lambda case: "hm" if "3" in case["output"] else "pass")
    assert report.notes[0].startswith("2 of 20 answers hold no verdict")


def test_a_budget_that_runs_out_opens_nothing(cli):
    start_project()
    write("cases.jsonl", labelled(50))
    assert cli("label", "cases.jsonl", "--budget", "0.2").code == 4
    assert "nothing is being labelled" in cli("label", "--export").err
    assert cli("label", "cases.jsonl", "--pool", "20", "--export", "--json").json["cases"] == 20


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--judge", "absent"], "Their judges are: strict, other"),
        (["--holdout", "30"], "write 30% as 0.3"),
        (["--out", "cases.jsonl"], "this is the input"),
        (["--out", "verdicts.csv"], "holds something else"),
    ],
)
def test_bad_input(unlabelled, cli, options, complaint):
    unlabelled(10)
    ran = cli("label", "cases.jsonl", "--verdicts", "verdicts.csv", *options)
    assert (ran.code, complaint in ran.err) == (2, True)


def test_the_report_of_a_labelling_counts_labels_given_after_its_run(unlabelled, answer):
    truth = unlabelled(40)
    run = trueup.label("cases.jsonl", verdicts="verdicts.csv").run
    answer(truth, 3)
    report = trueup.report(run)
    assert (report.run, report.labelled) == (run, 3)
