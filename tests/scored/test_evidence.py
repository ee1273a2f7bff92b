"""A rubric check decides only on what the judgments show."""

import json
from pathlib import Path

import pytest
import yaml

import trueup
from trueup.read.known_issues import read_catalogue, read_target
from trueup.read.rubric import parse_rubric
from trueup.render.numbers import percent

RUBRIC = {"criteria": [{"name": "facts", "question": "Is it right?", "scale": [0, 10]}]}


def flawed(name, **issue):
    return {"id": name, "output": name, "known_issues": [{"criterion": "facts", **issue}]}


def checks(cases, scores):
    rows = [{"id": name, "criterion": "facts", "score": score} for name, score in scores.items()]
    return trueup.calibrate(cases, verdicts=rows, rubric=RUBRIC).results[0].checks


def from_runs(cases, *runs):
    usual = {"skill": "bot", "target": "a", "verdict": "warn", "overall_score": 6.3, "dimensions": {"facts": 5}}
    dated = [usual | {"ran_at": f"2026-05-0{day}"} | run for day, run in enumerate(runs, 1)]
    Path("runs.yaml").write_text(yaml.safe_dump(dated))
    return trueup.calibrate(cases, verdicts="runs.yaml").results


@pytest.mark.parametrize("scores", [{"a": 5}, {"a": 5, "b": None}], ids=["not judged", "no verdict"])
def test_flawed_work_without_a_score_neither_passes_nor_fails(scores):
    found = checks([flawed("a"), flawed("b")], scores)
    assert (found["detection"].state, found["inflation"].state) == ("unmeasured", "unmeasured")
    assert found["inflation"].next == "there is no verdict on b"


@pytest.mark.parametrize(("severity", "top"), [("high", 9), ("P0", 9), ("INFO", 5), ("PLATFORM", 5)])
def test_any_severity_but_a_remark_makes_work_flawed(severity, top):
    assert checks([flawed("a"), flawed("b", severity=severity)], {"a": 5, "b": 9})["inflation"].value == top


def test_an_overall_alone_cannot_show_detection_and_its_assumed_scale_is_said():
    result = trueup.calibrate([flawed("a")], verdicts=[{"id": "a", "score": 4}]).results[0]
    assert result.checks["detection"].state == "unmeasured"
    assert "out of 10" in result.notes[0]


def test_a_misspelt_control_is_not_taken_for_clean_work():
    with pytest.raises(trueup.InputError, match="Did you mean 'negative_control'"):
        checks([flawed("a"), {"id": "b", "output": "b", "role": "negativ control"}], {"a": 5, "b": 9})


def test_a_cap_that_the_files_do_not_mention_hides_no_spread():
    runs = [{"dimensions": {"facts": {"score": score, "weight": 1}}} for score in (7, 8, 9)]
    spread = from_runs([flawed("a")], *runs)[0].checks["spread"]
    assert (spread.state, spread.value) == ("fail", pytest.approx(1.69, abs=0.005))
    assert "binding cap" in spread.note


@pytest.mark.parametrize("verdict", ["incomplete", "blocked"])
def test_a_run_that_graded_nothing_misses_nothing(verdict):
    result = from_runs([flawed("a")], {"verdict": verdict, "overall_score": 0, "dimensions": {}}, {})[0]
    assert (result.checks["detection"].value, result.checks["inflation"].value) == (1, 6.3)


def test_each_rubric_of_a_catalogue_answers_for_its_own_artifacts():
    results = from_runs([flawed("a"), flawed("b")], {}, {"skill": "app", "target": "b"})
    assert [(its.checks["detection"].state, its.checks["detection"].n) for its in results] == [("pass", 1)] * 2


@pytest.mark.parametrize(("cap", "found"), [(6.5, 1), (6, 0)])
def test_a_cap_on_another_criterion_must_hold_too(cap, found):
    assert from_runs([flawed("a", other_caps={"overall": cap})], {})[0].checks["detection"].value == found


@pytest.mark.parametrize("reply", [{"scores": {"facts": 4}}, {"criteria": [{"name": "Facts", "score": 4}]}])
def test_a_program_may_wrap_or_list_its_scores(reply):
    result = trueup.calibrate([flawed("a")], rubric=RUBRIC, judge=lambda case: reply, trials=1).results[0]
    assert result.checks["inflation"].value == 4


@pytest.mark.parametrize(
    ("target", "asked"),
    [
        ("deduct 2 points from Accuracy", {"criterion": "Accuracy", "deduction": "2"}),
        ("at least one point off Use of sources.", {"criterion": "Use of sources", "deduction": "1"}),
        ("Tone deduction of ≥1,5 points per error", {"criterion": "Tone", "deduction": "1.5", "per_occurrence": True}),
        ("Tone and style must be capped at 5/10 when it is rude", {"criterion": "Tone and style", "cap": "5"}),
        ("hard ceiling 7 on the `facts` dimension", {"criterion": "facts", "cap": "7"}),
        ("a BLOCKER, and Tone <= 3", {"severity": "BLOCKER", "criterion": "Tone", "cap": "3"}),
        ("not a `[WARN]`, only `[INFO]`", {"severity": "INFO"}),
        (
            "1-point Facts deduction and overall capped at 8.5",
            {"criterion": "Facts", "deduction": "1", "other_caps": {"overall": "8.5"}},
        ),
        ("as in [the guide](guide.md)", {}),
    ],
)
def test_detection_targets_as_people_word_them(target, asked):
    assert {key: value for key, value in read_target(target).items() if value} == asked


def test_subheadings_comments_and_code_in_a_catalogue():
    Path("issues.md").write_text(
        "## Bot (bot.md)\n### Facts\n- Wrong hours.\n<!--\n- Mended.\n-->\n### Tone (minor)\n"
        "- Curt. Detection target: a remark on tone\n\n```\n# A log\n- line\n```\n## App\n- Slow.\n"
    )
    read = {its.file or its.title: [i["description"] for i in its.issues] for its in read_catalogue(Path("issues.md"))}
    assert read == {"bot.md": ["Wrong hours.", "Curt. Expected: a remark on tone"], "App": ["Slow."]}


def test_a_bound_next_to_nothing_is_not_a_row_of_zeros():
    assert [percent(value) for value in (1e-9, 0.0004, 1 - 1e-9)] == ["0%", "0.04%", "100%"]


@pytest.mark.parametrize(
    "heading", ["Bot (runs/bot.md), second try", "Bot (deep): `runs/bot.md`", "[Bot](runs/bot.md)"]
)
def test_a_heading_names_its_file_anywhere(heading):
    Path("issues.md").write_text(f"## {heading}\n- Wrong hours.\n")
    assert read_catalogue(Path("issues.md"))[0].file == "runs/bot.md"


def test_a_replayed_run_keeps_its_scores_and_findings(cli):
    Path("cases.json").write_text(json.dumps([flawed("a", severity="warn")]))
    Path("rubric.json").write_text(json.dumps(RUBRIC))
    Path("own.py").write_text("def judge(case): return {'facts': {'score': 6, 'findings': [{'message': 'Wrong.'}]}}")
    given = ("cases.json", "--rubric", "rubric.json", "--judge")
    cli("judge", *given, "python:own:judge", "--out", "full.csv")
    Path("bare.csv").write_text("id,score\na,6\n")
    full, bare = (
        cli("calibrate", *given, f"replay:{name}.csv", "--json").json["results"][0] for name in ("full", "bare")
    )
    assert full["checks"]["detection"]["value"] == 1
    assert [(its["scores"], its["tier"]) for its in (*full["grading"]["cases"], *bare["grading"]["cases"])] == [
        ([6], "warn")
    ] * 2


def test_a_program_that_skips_the_criteria_is_told_the_form():
    result = trueup.calibrate([flawed("a")], rubric=RUBRIC, judge=lambda case: {"score": 4}, trials=1).results[0]
    assert result.state == "unmeasured"
    assert '{"facts": 10.0}' in result.notes[0]


@pytest.mark.parametrize(
    "dimensions",
    ["Dimension | Weight\n---|---\nSteps | 60%\nTone | 40%\n", "1. **Steps** — 60%. All there.\n2. **Tone**: 0.4\n"],
)
def test_a_skill_as_agents_accept_it_is_a_scored_rubric(dimensions):
    front = "name: guide\ndescription: It's a grader. Use when: a run\n  ends\nargument-hint: [run] [--deep]"
    rubric = parse_rubric(f"---\n{front}\n---\n## Rubric\n\n{dimensions}", Path("SKILL.md"))
    assert rubric.weights == {"steps": 0.6, "tone": 0.4}


def test_known_issues_under_a_header_of_two_words():
    cases = [{"id": "a", "output": "a", "Known Issues": [{"criterion": "facts"}]}]
    assert checks(cases, {"a": 5})["detection"].value == 1
