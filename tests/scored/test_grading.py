import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from support.scripted_server import ScriptedServer, user_text

import trueup
from trueup.checks.rubric.scored_cases import GradedCase, Scored
from trueup.checks.rubric.spread import spread
from trueup.domain.case import Case
from trueup.domain.settings import Settings
from trueup.ledger.rubrics import is_strong
from trueup.project.project import Project
from trueup.read.known_issues import read_catalogue
from trueup.read.rubric import read_rubric

RUBRIC = """---
axes: [capture fidelity]
criteria:
  - {name: facts, question: Is it right, scale: [0, 10], weight: 1, axes: capture_fidelity, outside_bar: the manual}
---
"""
CASES = [
    {"id": "flawed", "output": ["flawed", "x"], "known_issues": [{"criterion": "facts", "deduction": 2}]},
    {"id": "hollow", "output": ["hollow", "x"], "role": "Negative control", "bounds": {"facts": {"max": 4}}},
    {"id": "good", "output": ["good", "x"], "role": "expert_reference"},
]
JUDGE = """
import json
def scores(given, shuffled=0):
    def judge(case):
        entries = json.loads(case["output"])
        return {"facts": {"score": given[min(entries)] - shuffled * (entries[0] == "x")}}
    return judge
FAIR = {"flawed": 6.2, "hollow": 2.2, "good": 9.2}
steady, by_order = scores(FAIR), scores(FAIR, 2)
kind, harsh = scores(FAIR | {"hollow": 2.9}, 2), scores(FAIR | {"hollow": 0.2})
lenient = scores(FAIR | {"hollow": 7.2})
"""
CATALOGUE = """# Known Issues

## Bot run (runs/bot.md)

- **[factual]** Wrong address in entries
  4, 9, 11. Detection target: ≥1-point Correctness deduction per
  occurrence; ≥1 `[WARN]` at suite level.
- **[structural]** No citations in all 26 entries.
  Detection target: Source usage capped at ≤5.
- **[gap]** No hostile prompts. Detection target: `[INFO] thin adversarial
  coverage` in the verdict.
- **[deferred]** Limits are enforced by the server. Detection target: `[INFO]` not
  `[WARN]`.
"""


@pytest.fixture
def project(cli):
    Path("rubric.md").write_text(RUBRIC)
    Path("cases.json").write_text(json.dumps(CASES))
    Path("judges.py").write_text(JUDGE)
    anchored = cli("anchor", "record", "cases.json", "--rubric", "rubric.md", "--judge", "python:judges:steady")
    assert anchored.code == 0, anchored.err


def calibrated(*judges, **settings):
    return trueup.calibrate("cases.json", "rubric.md", [f"python:judges:{name}" for name in judges], **settings)


def strong():
    with Project() as opened:
        return is_strong(opened.ledger, read_rubric("rubric.md"))


def test_a_steady_rubric_is_strong_until_it_is_edited(project):
    report = calibrated("steady")
    assert (report.exit_code, report.results[0].status, strong()) == (0, "strong", True)
    assert "suspect" in report.results[0].checks["spread"].note
    assert calibrated("steady", trials=1).results[0].status == "uncalibrated" and strong()
    Path("rubric.md").write_text(RUBRIC + "Be strict.")
    assert not strong()


def test_a_judge_swayed_by_order_needs_another_model_that_agrees(project):
    first = calibrated("by_order").results[0]
    assert (first.status, first.figures["shuffled_spread"]) == ("provisional", 2)
    assert calibrated("kind").results[0].status == "strong"
    third = calibrated("by_order", "harsh").results[0]
    assert (third.status, third.figures["cross_model_spread"]) == ("provisional", 2)


def test_full_detection_does_not_excuse_a_passed_control(project):
    report = calibrated("lenient")
    checks = report.results[0].checks
    assert (checks["detection"].value, checks["controls"].state) == (1, "fail")
    assert (report.results[0].status, report.exit_code) == ("uncalibrated", 1)


@pytest.mark.parametrize(
    ("old", "new"), [("[capture fidelity]", "[capture fidelity, persistence]"), (", outside_bar: the manual", "")]
)
def test_coverage_needs_every_axis_and_an_outside_bar(project, old, new):
    Path("rubric.md").write_text(RUBRIC.replace(old, new))
    assert calibrated("steady").results[0].checks["coverage"].state == "fail"


def test_the_trail_keeps_every_run_and_names_the_commit(project, cli):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *arguments], text=True).strip()

    Path("rubric-runs.md").write_text("# Calibration Runs — rubric\n\n## Run 1 — long ago\nNotes: by hand\n")
    calibrated("lenient"), calibrated("steady")
    git("init", "-q"), git("add", "rubric.md"), git("commit", "-qm", "r")
    assert trueup.history("rubric.md").status == "strong"
    assert Path("rubric-runs.md").read_text().endswith(f"Calibrating commit: {git('rev-parse', 'HEAD')}\n")
    Path("rubric.md").write_text(RUBRIC + "Be strict.")
    assert cli("report", "--history", "rubric", "--json").json["status"] == "uncalibrated"
    trail = Path("rubric-runs.md").read_text()
    assert (trail.count("## Run"), trail.count("Detection rate: 1/1"), trail.count("Status:")) == (3, 2, 1)
    assert "by hand" in trail and "Calibrating commit" not in trail


def test_the_trail_does_not_call_an_issue_missed_that_nobody_matched():
    Path("rubric.md").write_text("Is it right?")
    cases = [{"id": "a", "output": "x", "known_issues": "It is curt."}]
    trueup.calibrate(cases, "rubric.md", lambda _: {"verdict": "fail", "reason": "Too short."})
    assert trueup.history("rubric.md").runs[0].missed == []
    assert "Detection rate: 0/1 (1 undecided)" in Path("rubric-runs.md").read_text()


def test_trials_are_added_only_while_the_spread_is_undecided():
    def trials(wobble):
        scores = iter([5 + wobble, 5 - wobble] * 9)
        rubric = {"criteria": [{"name": "facts", "question": "Right?", "scale": [0, 10]}]}
        return trueup.calibrate(CASES[:1], rubric, lambda _: {"facts": next(scores)}, concurrency=1).spend.calls

    assert [trials(wobble) for wobble in (0.01, 0.24, 2)] == [3, 7, 3]


def passes_spread(draws, looks, alpha):
    for trials in looks:
        artifacts = [GradedCase(Case("c", {}), trials=[Scored("pass", s, s) for s in its[:trials]]) for its in draws]
        if (state := spread(artifacts, Settings().bars["spread"], alpha).state) != "unmeasured":
            break
    return state == "pass"


@pytest.mark.parametrize(("cases", "step"), [(1, 0.001), (1, 0.1), (1, 0.5), (1, 1), (2, 1), (5, 0.1)])
def test_a_judge_with_a_deviation_of_six_tenths_seldom_passes(cases, step):
    dice = np.random.default_rng(0)
    deviation = (0.6**2 - step**2 / 12) ** 0.5  # Rounding adds the rest.
    runs = (np.round(dice.normal(7, deviation, (600, cases, 7)) / step) * step).tolist()
    assert np.mean([passes_spread(draws, range(3, 8), 0.01) for draws in runs]) <= 0.05
    assert np.mean([passes_spread(draws, [3], 0.05) for draws in runs]) <= 0.05


def test_a_steady_judge_passes_spread():
    runs = np.random.default_rng(0).normal(7, 0.15, (100, 3, 7)).tolist()
    assert np.mean([passes_spread(draws, range(3, 8), 0.01) for draws in runs]) >= 0.95


def test_a_catalogue_gives_its_targets():
    Path("known-issues.md").write_text(CATALOGUE)
    factual, structural, gap, deferred = read_catalogue(Path("known-issues.md"))[0].issues
    assert [factual[key] for key in ("criterion", "entries", "per_occurrence")] == ["Correctness", [4, 9, 11], True]
    assert (structural["criterion"], structural["cap"]) == ("Source usage", "5")
    assert (gap["severity"], "pattern" in gap, deferred["severity"], "pattern" in deferred) == (
        "INFO",
        True,
        "INFO",
        False,
    )


def verdict_file(number, correctness, before_caps):
    Path("runs").mkdir(exist_ok=True)
    Path(f"runs/{number}.yaml").write_text(f"""
skill: bot-eval
target: 12
ran_at: 2026-05-0{number}T10:00:00Z
capture_path: ACE/opp/runs/bot.md
overall_score: 6.5
overall_score_pre_cap: {before_caps}
verdict: warn
dimensions:
  correctness: {{score: {correctness}, weight: 0.5}}
  source_usage: {{score: 5, weight: 0.4}}
  tone: {{score: null, weight: 0.1}}
auto_surfaced:
  - {{severity: WARN, message: wrong address}}
  - {{severity: INFO, message: Thin adversarial coverage}}
  - {{severity: INFO, message: the server enforces the limits}}
""")


def test_verdict_files_are_runs_and_prose_issues_go_to_a_matcher(cli):
    def result(*options):
        return cli("calibrate", "known-issues.md", "--verdicts", "runs", "--json", *options).json["results"][0]

    Path("known-issues.md").write_text(CATALOGUE)
    Path("matcher.py").write_text("def same(case): return 'server' in case['output']")
    for number, before_caps in enumerate((7.0, 7.1, 7.3), 1):
        verdict_file(number, 7, before_caps)
    unread = result()
    assert [its["detected"] for its in unread["grading"]["issues"]] == [True, True, True, None]
    assert (unread["checks"]["detection"]["state"], unread["grading"]["cases"][0]["tier"]) == ("unmeasured", "warn")
    assert unread["checks"]["spread"]["value"] == pytest.approx(1.69 * np.std([7, 7.1, 7.3], ddof=1))
    assert "binding cap" in unread["checks"]["spread"]["note"]
    match = result("--matcher", "python:matcher:same")["grading"]["issues"][3]
    assert (match["detected"], match["evidence"]) == (True, "the server enforces the limits")
    assert result("--overrule", f"{match['key']}=no")["checks"]["detection"]["value"] == 0.75
    assert result("--matcher", "python:matcher:same")["grading"]["issues"][3]["by"] == "overruled"
    verdict_file(1, 8, 7)
    assert result()["grading"]["issues"][0]["detected"] is False  # Three occurrences cost three points.


def test_a_catalogue_cannot_send_a_file_from_outside_the_project(cli, monkeypatch):
    Path("private.md").write_text("private")
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    Path("known-issues.md").write_text("## A (../private.md)\n- Wrong.")
    ran = cli("calibrate", "known-issues.md", "--judge", "cmd:cat")
    assert ran.code == 2 and "no file" in ran.err


def test_a_judge_that_flags_everything_does_not_pass_detection():
    cases = [{"id": n, "output": "a b", "known_issues": [{"quote": "b"}] * (n < 10)} for n in range(20)]
    result = trueup.calibrate(cases, verdicts=[{"id": n, "findings": [{"quote": "a b"}]} for n in range(20)]).results[0]
    detection = result.checks["detection"]
    assert (detection.value, result.figures["false_alarms"], detection.state) == (1, 1, "fail")


def test_a_graded_table_and_rows_by_criterion_give_the_live_figures(project):
    live = calibrated("steady").results[0]
    trueup.judge("cases.json", "rubric.md", "python:judges:steady", trials=3, out="verdicts.csv")
    rows = [
        {"id": case.id, "trial": trial, "criterion": "Facts", "score": score}
        for case in live.grading.cases
        for trial, score in enumerate(case.scores, 1)
    ]
    assert "warn" in Path("verdicts.csv").read_text()
    for verdicts in ("verdicts.csv", rows):
        recorded = trueup.calibrate("cases.json", "rubric.md", verdicts=verdicts).results[0]
        assert (recorded.grading, recorded.status) == (live.grading, "provisional")


def test_span_matched_detection_equals_the_reference(data):
    expected = json.loads((data / "expected.json").read_text())["d2t"]["judges"]
    report = trueup.calibrate(
        data / "d2t/items.jsonl.gz", verdicts=data / "d2t/findings.jsonl.gz", columns={"known_issues": "flaws"}
    )
    found = {r.judge: (r.checks["detection"].n, sum(its.detected for its in r.grading.issues)) for r in report.results}
    assert found == {
        judge: (its["detection"]["flaws"], its["detection"]["detected"]) for judge, its in expected.items()
    }


@pytest.mark.parametrize("criterion", [f"Q{number}" for number in range(9)])
def test_correlations_equal_the_reference(data, criterion):
    expected = json.loads((data / "expected.json").read_text())["llm_rubric"]["criteria"][criterion]
    report = trueup.calibrate(
        data / "llm_rubric/items.jsonl",
        verdicts=data / "llm_rubric/verdicts.csv",
        columns={"label": "human_scores"},
        where={"criterion": criterion},
    )
    for reading, start in (("score", ""), ("argmax", "argmax_"), ("expected", "expected_")):
        for name in ("rmse", "pearson", "spearman", "kendall"):
            assert report.results[0].figures[start + name] == pytest.approx(expected[reading][name], abs=6e-5)


def test_a_chat_judge_scores_by_schema_and_serves_as_the_matcher():
    def script(_, body):
        asked = body["response_format"]["json_schema"]["schema"]["properties"]
        if "facts" not in asked:
            return json.dumps({"verdict": "pass" if "Opens at nine" in user_text(body) else "fail"})
        findings = [{"quote": quote, "message": "Untrue.", "error": "other"} for quote in ("Free", "Opens at nine")]
        return json.dumps({"facts": {"findings": findings, "reason": "r", "score": 6.5}})

    Path("rubric.md").write_text(RUBRIC)
    case = {"id": "c", "output": "Free entry. Opens at nine.", "known_issues": "The hour is wrong"}
    with ScriptedServer(script) as server:
        Path("trueup.toml").write_text(f'[judges.j]\nspec = "openai:m"\nbase_url = "{server.openai_url}"')
        report = trueup.calibrate([case], "rubric.md", "j", trials=1)
    (match,) = report.results[0].grading.issues
    assert (match.detected, match.by, report.spend.calls) == (True, "matcher", 3)
    assert "Opens at nine" in match.evidence
