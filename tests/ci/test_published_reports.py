from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support.corpora import labelled, recorded, right, write

import trueup
from trueup.features.improve.report import ImprovementReport
from trueup.features.skill.report import Mark, SkillReport, Trial
from trueup.tuning.report import Change, Diagnosis

SECRET = "s3cret"


def marks(xml):
    """From each test's name to its mark. The file's own counts must match."""
    root = ElementTree.fromstring(xml.encode())
    found = [(test.get("name"), next((child.tag for child in test), None)) for test in root.iter("testcase")]
    for tag, count in (("failure", "failures"), ("error", "errors"), ("skipped", "skipped")):
        assert int(root.get(count)) == sum(mark == tag for _, mark in found)
    assert int(root.get("tests")) == len(found)
    return {name: mark for name, mark in found if mark in ("failure", "error", "skipped")}


@pytest.mark.parametrize(
    ("trials", "wrong", "code", "expected"),
    [
        ((1, 2), 0, 0, {}),
        ((1, 2), 8, 1, {"false_fail": "failure"}),
        ((1,), 0, 3, {"self_consistency": "skipped", "calibration": "error"}),
    ],
)
def test_junit_is_red_exactly_when_the_command_is(cli, trials, wrong, code, expected):
    rows = recorded(labelled(), trials, wrong=[f"c{2 * n + 1}" for n in range(wrong)], judge='<j>&"\x1b\uffff')
    files = write("cases.jsonl", labelled()), "--verdicts", write("verdicts.jsonl", rows)
    ran = cli("calibrate", *files, "--format", "junit")
    assert (ran.code, marks(ran.out)) == (code, expected)


def test_a_judge_that_is_there_for_comparison_does_not_break_the_build():
    report = trueup.calibrate(labelled(), judge=[right, lambda case: "fail"], full=True)
    assert report.passed
    assert marks(trueup.format_report(report, "junit")) == {"kappa": "skipped", "false_fail": "skipped"}
    report.stopped = f"the provider refused {SECRET}"
    xml = trueup.format_report(report, "junit")
    assert marks(xml)["calibration"] == "error" and SECRET not in xml


def test_lint_names_the_file_that_fails(cli):
    Path("good.md").write_text("Pass a kind answer.")
    Path("bad.md").write_text("---\ncriteria: 1\n---\nPass it.")
    assert marks(cli("lint", "good.md", "bad.md", "--format", "junit").out) == {"bad.md": "failure"}


def test_nothing_that_a_build_publishes_holds_case_text_or_a_judges_words():
    def judge(case):
        return {"verdict": "pass", "reason": SECRET}

    Path("echo.py").write_text("def judge(case):\n    raise ValueError(case['output'])\n")
    Path("rubric.md").write_text("---\ncriteria:\n- {name: clean, not_pattern: 's3\\w+'}\n---\nPass it.")
    cases = [{"input": SECRET, "output": f"It is {n}. {SECRET} is the word. So it goes."} for n in range(3)]
    flawed = [case | {"known_issues": [{"description": SECRET, "quote": SECRET}]} for case in cases]
    told = {"miss": SECRET, "item": "tone"}
    loop = {"diff": SECRET, "diagnosis": Diagnosis(**told, evidence=[{"output": SECRET}])}
    missed = Mark(item="cites", critical=True, status="missed", reason=SECRET)
    reports = [
        trueup.judge(cases, judge=judge),
        trueup.calibrate(flawed, judge=judge),
        trueup.probe(cases, judge=judge),
        trueup.compare(cases, [{"text": "Old."}, {"text": f"Like {SECRET}."}], judge=judge),
        trueup.gate(SECRET, judge="python:echo:judge"),
        trueup.gate(SECRET, judge="python:echo:judge", rubric="rubric.md"),
        ImprovementReport(source="rubric.md", judge="judge", **loop),
        SkillReport(
            target="SKILL.md",
            scenarios=[Trial(scenario="first", arm="target", marks=[missed])],
            changes=[Change(**told, edit=SECRET)],
            **loop,
        ),
    ]
    for report in reports:
        markdown, xml = (trueup.format_report(report, form) for form in ("markdown", "junit"))
        assert SECRET not in markdown + xml, report.kind
        assert bool({"failure", "error"} & set(marks(xml).values())) == bool(report.exit_code)
        assert SECRET in trueup.format_report(report, "json"), report.kind


def test_a_huge_report_fits_a_comment_and_still_says_how_it_came_out():
    report = trueup.calibrate(labelled(), verdicts=recorded(labelled()))
    report.results = [report.results[0].model_copy(update={"judge": f"{'判定' * 200} {n}"}) for n in range(60)]
    report.results[-1] = trueup.calibrate(labelled(), judge=lambda case: "fail").results[0]
    report.state = "fail"
    markdown = trueup.format_report(report, "markdown")
    assert 60_000 < len(markdown.encode()) < 65_536
    page = MarkdownIt("commonmark").enable("table").render(markdown)
    assert "the run failed" in page.partition("</table>")[2]
    assert marks(trueup.format_report(report, "junit"))["kappa"] == "failure"
