"""Ways in which a judge might come to hold authority without evidence."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import trueup
from trueup.ledger import armings, claims, scorings
from trueup.ledger.rubrics import record_grading
from trueup.project.project import Project


def alpha(report):
    return report.results[0].figures["alpha"]


def priced(team):
    settings = '[stages.review]\nrubric = "review.md"\njudge = "paid"\n[judges.paid]\nspec = "python:judge.py:grade"\n'
    team.configure("price = { call = 0.01 }\n", settings)


def test_retries_of_a_repeat_are_one_run(team):
    run = trueup.score_corpus(trueup.capture("sample", cases=team.rows()).corpus).run
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda _: trueup.repeat(run), range(3)))
    assert len({report.run for report in reports}) == 1 and all(report.passed for report in reports)
    again = trueup.score_corpus()
    assert again.run == run and again.passed and team.calls == 120
    assert [change.event for change in team.pair.history] == ["armed"]


def test_the_job_of_a_dead_process_is_taken_over(team, monkeypatch, caplog):
    trueup.score_corpus(trueup.capture("sample", cases=team.rows()).corpus)
    monkeypatch.setattr(claims, "_DEAD_AFTER_SECONDS", 0.2)
    monkeypatch.setattr(claims, "_BEAT_SECONDS", 3600)
    with Project() as project, claims.claimed(project.ledger, scorings.newest(project.ledger)[0].job):
        assert trueup.repeat().passed
    assert caplog.text.count("Waiting for another process") == 1


def test_a_run_cut_short_arms_nothing_and_its_spend_stands_apart(team):
    priced(team)
    trueup.capture("sample", cases=team.rows(100))
    assert trueup.score_corpus(dry_run=True).estimates[0].calls == 100
    assert trueup.score_corpus(budget=0.505).exit_code == 4
    with pytest.raises(trueup.InputError, match="not complete"):
        trueup.repeat()
    trueup.score_corpus()
    cut = trueup.repeat(budget=0.955)
    assert cut.exit_code == 4 and not team.pair.armed
    report = trueup.corpus_report()
    assert (report.spend.usd, report.unfinished_spend.usd) == pytest.approx((1, 0.95))
    assert "incomplete: 95 of 100" in trueup.format_report(report, "markdown")
    assert trueup.repeat().run == cut.run and team.pair.armed and team.calls == 200
    assert (trueup.repeat().spend.calls, trueup.report(cut.run).spend.calls) == (0, 100)


def test_a_retry_that_breaks_off_leaves_the_finished_run_as_it_was(team):
    finished = team.arm()
    stored = trueup.report(finished.run)

    def interrupt(_):
        raise RuntimeError

    with pytest.raises(RuntimeError):
        trueup.repeat(on_progress=interrupt)
    assert trueup.report(finished.run) == stored and trueup.list_runs().runs[0].status == "complete"


def test_progress_can_be_read_while_a_run_goes_on(team):
    trueup.capture("sample", cases=team.rows())
    seen = []
    trueup.score_corpus(on_progress=lambda _: seen or seen.extend(trueup.corpus_report().runs))
    assert [(row.status, row.done, row.total) for row in seen] == [("running", 1, 60)]


def test_a_judge_picked_from_several_meets_stricter_bounds(team):
    rows = team.rows(30)
    assert alpha(trueup.score_corpus(trueup.capture("alone", cases=team.rows(30, start=100)).corpus)) == 0.05
    team.configure(settings='[stages.review]\nrubric = "review.md"\njudge = "python:judge:grade"\n')
    renamed = [{"id": f"x{row['id']}", "output": row["output"], "label": row["outcome"]} for row in rows]
    verdicts = [{"id": row["id"], "judge": judge, "verdict": row["label"]} for row in renamed for judge in "abc"]
    trueup.calibrate(renamed, verdicts=verdicts)
    report = team.measure(rows)
    assert alpha(report) == 0.05 / 4 and not team.pair.armed
    assert report.results[0].checks["false_fail"].state == "unmeasured"


def test_thirty_faultless_cases_arm_at_the_first_try_only(team):
    team.mood("harsh")
    assert team.measure(team.rows(30)).state == "fail"
    team.mood("")
    assert team.measure(team.rows(30)).state == "fail"  # The same replies.
    assert alpha(team.measure(team.rows(30), fresh=True)) == 0.05 / 4
    assert alpha(team.measure(team.rows(30, start=30))) == 0.05 / 9 and not team.pair.armed
    team.arm(team.rows(100, start=60))
    assert team.measure(team.rows(30, start=200)).passed


def test_a_trial_run_on_the_same_cases_is_reused_and_is_no_second_try(team):
    cases = [row | {"label": row.pop("outcome")} for row in team.rows()]
    trueup.calibrate(cases, full=True)
    assert alpha(team.arm(cases)) == 0.05 and team.calls == 120


def test_cases_that_a_rubric_was_edited_after_never_count(team):
    team.mood("harsh")
    trueup.errors(team.measure().run)
    team.mood("")
    Path("review.md").write_text("Pass work that is correct, however it is put.\n")
    report = team.measure()
    assert report.exit_code == 3 and not team.pair.armed and "other cases" in team.pair.lacks[0]
    assert team.arm(team.rows(120)).results[0].cases == 60


def test_a_rubrics_own_examples_never_count(team):
    Path("review.md").write_text("---\nexamples:\n  - {output: work 0 fine, verdict: pass}\n---\nIs it correct?\n")
    assert team.measure().results[0].cases == 59


def test_planted_cases_never_count(team):
    rows = [row | {"role": "Planted"} if "BAD" in row["output"] else row for row in team.rows(100)]
    assert team.measure(rows).results[0].checks["decided_rows"].state == "unmeasured"
    trueup.import_attempts(rows)
    trueup.capture("attempts", per_pair=100)
    assert trueup.score_corpus().results[0].cases == 50


def test_a_disarming_needs_new_replies_to_undo(team):
    scoring = team.arm().scoring_run
    trueup.disarm()
    report = trueup.repeat(scoring)
    assert report.exit_code == 3 and not team.pair.armed
    team.arm()
    assert team.calls == 240


def test_restoring_the_files_ends_a_lapse_but_not_a_disarming(team):
    team.arm()
    original = Path("review.md").read_text()
    for stop, armed in ((trueup.status, True), (trueup.disarm, False)):
        Path("review.md").write_text("Other words.")
        stop()
        Path("review.md").write_text(original)
        assert team.pair.armed == armed


def test_after_drift_no_corpus_that_armed_it_can_do_so_again(team):
    first, second = team.rows(), team.rows(start=200)
    team.arm(first)
    team.arm(second)
    with Project() as project:
        armings.disarm(project.ledger, armings.records(project.ledger)[-1], "drift", "false fails rose")
    for rows in (first, second):
        report = team.measure(rows)
        assert not report.passed and "capture other cases" in team.pair.lacks[0]
        assert "No case has a label" not in trueup.format_report(report)
    team.arm(team.rows(100, start=60))


def test_failing_on_a_newer_corpus_disarms(team):
    team.arm()
    team.mood("harsh")
    trueup.score_corpus(trueup.capture("newer", cases=team.rows(start=60)).corpus)
    assert "failed kappa" in team.pair.reason


def test_a_failure_on_newer_work_bars_the_older_corpus_in_any_order(team):
    older = trueup.score_corpus(trueup.capture("older", cases=team.rows(200)).corpus)
    team.mood("harsh")
    newer = trueup.score_corpus(trueup.capture("newer", cases=team.rows(start=200)).corpus)
    team.mood("")
    for run in (older.run, trueup.score_corpus("older", fresh=True).run):
        report = trueup.repeat(run)
        assert report.exit_code == 3 and newer.corpus in report.pairs[0].lacks[0] and not team.gate().sent_back


def test_a_run_that_fails_when_it_is_taken_up_again_disarms(team):
    priced(team)
    trueup.score_corpus(trueup.capture("large", cases=team.rows(start=200)).corpus, budget=0.05)
    team.arm(team.rows(200))
    team.mood("harsh")
    trueup.score_corpus("large")
    assert not team.gate().sent_back and "failed kappa" in team.pair.reason


def test_an_older_failure_that_is_only_shown_again_disarms_nothing(team):
    team.mood("harsh")
    trueup.score_corpus(trueup.capture("old", cases=team.rows(start=200)).corpus)
    team.mood("")
    team.arm(team.rows(200))
    assert trueup.score_corpus("old").state == "fail" and team.pair.armed


@pytest.mark.sqlite
def test_failing_in_a_checkout_ends_the_certificates_arming(team):
    team.arm()
    trueup.certificate()
    Path(".trueup").rename("elsewhere")
    team.mood("harsh")
    trueup.score_corpus(trueup.capture("newer", cases=team.rows(start=60)).corpus)
    assert not team.gate().sent_back and not trueup.certificate().pairs


def test_a_disarming_ends_the_same_rubrics_arming_under_its_former_name(team):
    team.arm()
    Path("review.md").rename("renamed.md")
    team.configure(settings=Path("trueup.toml").read_text().replace("review.md", "renamed.md"))
    assert [(pair.rubric, pair.armed) for pair in trueup.status().pairs] == [("review", True)]
    assert team.measure(team.rows(start=60)).passed
    trueup.disarm(rubric="renamed")
    assert not team.gate().sent_back


def test_trying_another_judge_leaves_the_armed_one_alone(team):
    team.arm()
    report = team.measure(judge="python:judge:grade")
    assert report.exit_code == 3 and "trueup.toml" in report.pairs[0].lacks[0]
    assert team.pair.armed and team.pair.judge == "python:judge.py:grade"


def test_a_repeat_refuses_a_changed_rubric(team):
    trueup.score_corpus(trueup.capture("sample", cases=team.rows()).corpus)
    Path("review.md").write_text("Other words.")
    with pytest.raises(trueup.InputError, match="the rubric changed"):
        trueup.repeat()


def test_the_bars_are_part_of_the_record(team):
    team.configure("[bars]\nfalse_fail = { target = 0.3, floor = 0.5 }\n")
    team.arm()
    assert "looser than the usual ones: false_fail" in trueup.format_report(trueup.status(), "markdown").replace(
        "\\", ""
    )
    team.configure()
    assert "stricter" in team.pair.reason and not team.gate().sent_back
    assert trueup.repeat().passed and team.pair.arming.bars["false_fail"].target == 0.1


def test_a_waiver_arms_until_a_person_vouches_for_a_second_author(team):
    own_work = team.rows(author="python")
    assert team.measure(own_work).results[0].checks["self_preference"].state == "unmeasured"
    team.configure('[waive]\nself_preference = "one author only"\n')
    assert trueup.repeat().passed and "one author only" in trueup.format_report(trueup.status())
    sent_back = team.gate(author="gpt-4o")
    assert sent_back.sent_back
    trueup.settle(sent_back.attempt, "reworked")
    assert "second author" in team.pair.reason and not trueup.repeat().passed


def test_a_critical_stage_needs_a_rubric_that_is_still_strong(team):
    def grade(status):
        entry = {"fingerprint": binding.judge_fingerprint, "status": status, "decisive": True}
        with Project() as project:
            record_grading(project.ledger, binding.rubric_version, entry)

    binding = team.arm().pairs[0].arming.binding
    team.configure("critical = true\n")
    assert "critical" in team.pair.reason and trueup.repeat().exit_code == 3
    grade("strong")
    assert trueup.repeat().passed and team.pair.armed
    grade("uncalibrated")
    assert "critical" in team.pair.reason and not team.gate().sent_back


def test_each_rubric_of_a_stage_answers_for_its_own_attempts(team):
    team.configure(settings='judge = "python:judge.py:grade"\n')
    Path("tone.md").write_text("Pass polite work.")
    rows = team.rows(rubric="review.md") + team.rows(20, start=60, rubric="Tone")
    report = team.measure(rows, rubric=["review.md", "tone.md"])
    assert [(result.rubric, result.cases) for result in report.results] == [("review", 60), ("tone", 20)]
    assert team.gate().sent_back and not team.gate(rubric="tone.md").sent_back


def test_an_agent_can_submit_but_not_arm_or_label(team, cli, monkeypatch):
    team.arm()
    monkeypatch.setenv("CLAUDECODE", "1")
    attempt = team.gate().attempt
    for command in ("capture --name x", "calibrate --corpus sample", "repeat", "disarm"):
        assert "only a person" in cli(*command.split()).err
    for command in ("settle", "audit"):
        assert "only a person" in cli("attempts", command, attempt, "accepted").err
    assert "not ground truth" in trueup.import_attempts(team.rows(start=60)).notes[0]
    monkeypatch.delenv("CLAUDECODE")
    with pytest.raises(trueup.InputError, match="outcome that a person gave"):
        trueup.capture("theirs")
    trueup.import_attempts(team.rows(start=60))
    assert trueup.capture("theirs").cases == 30
