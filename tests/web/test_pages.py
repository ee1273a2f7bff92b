import html
import re
from pathlib import Path

import polars as pl
import pytest
from support.armed_project import start_project
from support.corpora import labelled, recorded, right
from support.ledger import sql

import trueup
from trueup.domain.corpus import Corpus
from trueup.features.runs.report import Disagreement, QuotedFinding
from trueup.features.runs.view import marked_texts
from trueup.project.leakage import shown_cases
from trueup.project.project import Project


def ids_on(answer):
    return re.findall(r"<h2>(c\d+)</h2>", answer.text)


def link(answer, pattern):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*{pattern}', answer.text)[1])


def exposed(cases):
    with Project() as project:
        return shown_cases(project.ledger, Corpus(pl.DataFrame(cases, infer_schema_length=None))).to_list()


def test_only_a_page_of_errors_exposes_cases_and_never_the_holdout(visitor):
    cases = [case | {"role": "Hold-out" if n >= 40 else None} for n, case in enumerate(labelled(60))]
    run = trueup.calibrate(cases, verdicts=recorded(cases, wrong={"c1", "c41"})).run
    report = visitor.get(f"/runs/{run}")
    assert "answer 1" not in report.text + visitor.get("/").text + visitor.get(f"/runs/{run}/report.html").text
    assert len(ids_on(visitor.get(link(report, "30 labelled fail and judged fail")))) == 20
    assert not any(exposed(cases))
    errors = visitor.get(link(report, ">Read the cases"))
    assert ids_on(errors) == ["c1"] and "hold-out (20 of the cases)" in errors.text
    assert exposed(cases) == [True] * 40 + [False] * 20
    assert [error.id for error in trueup.errors().errors] == ["c1"]


def test_every_cell_holds_as_many_cases_as_it_says_across_its_pages(visitor):
    cases = [case | {"stage": f"s&{n % 3 > 0}"} for n, case in enumerate(labelled(90))]
    verdicts = recorded(cases, wrong={"c1", "c2"}, judge="a b") + recorded(cases, wrong={"c3"}, judge="é")
    report = visitor.get(f"/runs/{trueup.calibrate(cases, verdicts=verdicts).run}")
    cells = re.findall(r'<a href="([^"]+)" aria-label="(\d+) labelled', report.text)
    assert sum(int(count) for _, count in cells) == 180
    for address, count in cells:
        found = ids_on(first := visitor.get(html.unescape(address)))
        found += ids_on(visitor.get(link(first, ">Next"))) if int(count) > 20 else []
        assert len(set(found)) == len(found) == int(count)


def test_empty_pages_say_what_to_run_and_bad_addresses_get_a_message(visitor):
    for path in ("/", "/runs", "/rubrics", "/spend", "/api"):
        answer = visitor.get(path)
        assert answer.status_code == 200 and re.search(r"<(code|pre)>\s*trueup ", answer.text), path
    run = trueup.calibrate(labelled(40), judge=right).run
    for path in ("/runs/zz", "/?corpus=zz", "/spend?month=zz", f"/runs/{run}/cases?judge=zz", "/runs?most=0"):
        answer = visitor.get(path)
        assert answer.status_code == 400 and 'role="alert"' in answer.text, path


def test_a_rubric_is_followed_over_its_versions_without_reading_its_file(visitor):
    versions = []
    for text in ("Is it good?", "Is it right?"):
        Path("tone.md").write_text(text)
        versions.append(trueup.calibrate(labelled(40), "tone.md", right).results[0].rubric_version)
    Path("tone.md").unlink()
    assert re.findall(r"<span>(\w{12})\s*</span>\s*<svg", visitor.get("/rubrics").text)[:2] == versions


def test_a_run_that_was_killed_or_met_its_budget_can_be_resumed(visitor):
    start_project()
    trueup.capture("one", cases=labelled(40))
    assert visitor.post("/scoring", data={"form_token": visitor.form_token, "budget": "-1"}).status_code == 400
    trueup.score_corpus(budget=0.1)
    assert re.search(r"10 of 40.*incomplete.*Resume scoring", visitor.get("/").text, re.DOTALL)
    sql("UPDATE runs SET status = 'running', report = NULL, judgments = NULL")
    assert re.search(r"interrupted.*Resume scoring", visitor.get("/").text, re.DOTALL)


def test_the_page_captures_enough_to_arm_and_offers_only_steps_that_work(visitor):
    trueup.import_attempts([case | {"outcome": case.pop("label")} for case in labelled(120)])
    size = re.search(r'name="per_pair"[^>]* value="(\d+)"', visitor.get("/").text)[1]
    visitor.post("/capture", data={"form_token": visitor.form_token, "name": "first", "per_pair": size})
    shown = visitor.get("/").text
    assert "--rubric FILE --judge SPEC</code>" in shown and 'action="/scoring"' not in shown
    start_project()
    assert 'action="/scoring"' in visitor.get("/").text
    first = trueup.score_corpus()
    assert first.results[0].cases == 100 and "<h1>Scoring" in visitor.get(f"/runs/{first.run}").text
    assert "<h1>Repeat" in visitor.get(f"/runs/{trueup.repeat().run}").text


def test_a_labeller_reads_a_rubric_without_its_placeholders(visitor):
    fits = {"name": "fits", "question": "Does {{ output }} fit?", "scale": [1, 2], "levels": {"2": "It fits well."}}
    trueup.label([{"output": "a", "verdict": "pass"}], {"criteria": [fits]})
    shown = visitor.get("/label", follow_redirects=True).text
    assert "Does [Output, below] fit?" in shown and "It fits well." in shown


@pytest.mark.parametrize("weight", [1, 5])
def test_counts_that_are_not_the_figures_say_so(weight):
    cases = [{"id": n, "label": n % 2, "verdict": n % 2 if n else 1, "weight": 1 if n else weight} for n in range(40)]
    assert ("These are counts" in trueup.format_report(trueup.calibrate(cases), "html")) == (weight > 1)


def test_pass_rates_are_weighted_and_scores_are_counted_by_label():
    cases = [
        {"id": f"{label}{n}", "output": "x" * n, "label": label, "author": "long" if n > 10 else "short"}
        | {"weight": 3 if n == 1 else 1, "verdict": "pass" if n > 10 or (n, label) == (1, "pass") else "fail"}
        | {"score": 0.3 if label == "fail" else 1}
        for label in ("pass", "fail")
        for n in range(1, 21)
    ]
    parts = trueup.calibrate(cases).results[0].breakdown
    rates = {"good, shorter": 0.25, "good, longer": 1, "bad, shorter": 0, "bad, longer": 1}
    assert {rate.name: rate.value for rate in parts.by_length} == rates
    assert [(r.name, r.n, r.value, r.labelled) for r in parts.by_author] == [
        ("long", 20, 1, 0.5),
        ("short", 20, 0.125, 0.5),
    ]
    assert parts.scores.counts == {"pass": [0] * 9 + [20], "fail": [0, 0, 0, 20] + [0] * 6}


def test_whole_scores_have_a_band_each():
    report = trueup.calibrate([{"id": n, "label": n % 5 + 1, "score": min(5, n % 5 + 2)} for n in range(50)])
    assert report.results[0].breakdown.scores.counts == {"all": [0, 10, 10, 10, 20]}
    assert "<title>cases, 5: 20</title>" in trueup.format_report(report, "html")


@pytest.mark.parametrize(
    ("reason", "evidence", "marked"),
    [
        ("It says “COSTS  $5”, which isn't what the facts' say.", [], "It [costs $5], or $5 a day."),
        ("Both 'It costs' and `costs $5, or` are wrong.", [], "[It costs][ $5, or] $5 a day."),
        ('"Free of charge" is made up.', [], "It costs $5, or $5 a day."),
        (None, [QuotedFinding(quote="$5", start=16, end=18)], "It costs $5, or [$5] a day."),
        (None, [QuotedFinding(quote="a day", start=0, end=5, entry=2)], "It costs $5, or $5 [a day]."),
    ],
)
def test_quoted_evidence_is_found_in_the_work(reason, evidence, marked):
    shown = {"context": "It costs $5.", "output": "It costs $5, or $5 a day."}
    texts = marked_texts(Disagreement(id="1", judge="j", label="pass", reason=reason, evidence=evidence, shown=shown))
    assert "".join(f"[{text}]" if is_marked else text for text, is_marked in texts["output"]) == marked
    assert texts["context"] == [("It costs $5.", False)]


def test_a_comparison_is_drawn_as_a_grid_and_a_diff():
    Path("old.md").write_text("Is it good?\n")
    Path("new.md").write_text("Is it <right>?\n")
    shown = trueup.format_report(trueup.compare(labelled(2), ["old.md", "new.md"], right), "html")
    assert re.findall(r'<span class="(good|bad)">([-+].*)', shown) == [
        ("bad", "-Is it good?"),
        ("good", "+Is it &lt;right&gt;?"),
    ]
    assert shown.count('title="pass">') == shown.count('title="fail">') == 1 + 2 * 3


def test_the_demo_ends_by_writing_its_page(cli):
    Path("mine.py").write_text("def judge(case): return 'pass' if len(case['output']) % 2 else 'fail'")
    assert "trueup-demo.html" in cli("demo", "--judge", "python:mine:judge").out
    saved = Path("trueup-demo.html").read_text()
    assert saved.count('class="checks"') == 2 and "labelled by a model" in saved
    assert cli("report", "--format", "html").out.startswith("<!doctype html>")
