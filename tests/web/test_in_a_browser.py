import re
from pathlib import Path

import pytest
from support.armed_project import arm, start_project
from support.corpora import labelled, recorded, right

import trueup

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)

# Answers only as many cases as the test has allowed, so that the test sets the pace.
PACED_JUDGE = """\
import itertools, pathlib, time

turns, allowed = itertools.count(1), pathlib.Path("allowed").absolute()

def judge(case):
    turn, give_up = next(turns), time.monotonic() + 60
    while turn > allowed.stat().st_size and time.monotonic() < give_up:
        time.sleep(0.02)
    if turn == 25:
        time.sleep(0.6)  # Progress is saved twice a second.
    return "pass" if "good" in case["output"] else "fail"
"""
MARKUP = '</pre></title><img src=x onerror="document.title=1"><script>document.title=1</script><b id="x">{{7*7}}</b>'


def allow(answers):
    Path("allowed").write_text("x" * answers)


def test_a_run_is_watched_to_its_end_and_its_repeat_arms_the_judge(page, server):
    start_project()
    Path("mood_judge.py").write_text(PACED_JUDGE)
    allow(1)
    trueup.capture("older", cases=labelled(40))
    trueup.capture("newer", cases=labelled(100))
    page.goto(server.link())
    page.get_by_role("button", name="Score this corpus").click()
    row = page.locator(".scoring")
    expect(row).to_contain_text(re.compile(r"\b1 of 100\s*running"))
    allow(25)
    expect(row).to_contain_text(re.compile(r"\b([2-9]|[12]\d) of 100\s*running"))
    allow(200)
    expect(row).to_contain_text(re.compile(r"100 of 100\s*complete"))
    badges = page.locator(".checks .badge")
    expect(badges).to_have_text(["pass", "pass", "pass", "unmeasured", "pass", "pass"])

    page.get_by_role("button", name="Repeat for self-consistency").click()
    expect(page.locator("#arming .badge")).to_have_text("ARMED")
    expect(badges).to_have_text(["pass"] * 6)
    expect(page.locator("#arming tbody td").nth(1)).to_have_text("armed")
    expect(page.locator(".facts")).to_contain_text("$2.00 · 200 calls")

    page.get_by_label("Corpus").select_option("older")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#calibration")).to_contain_text("It has not been scored")


def test_a_cell_opens_its_cases_with_the_quoted_words_marked(page, server):
    cases = labelled(60)
    trueup.calibrate(
        cases, verdicts=recorded(cases, wrong={"c1", "c2", "c4"}, reason='It says "Answer 4", and no more.')
    )
    page.goto(server.link())
    page.get_by_role("link", name="2 labelled fail and judged pass").click()
    expect(page.locator("h2")).to_have_text(["c2", "c4"])
    expect(page.locator(".judged").last).to_contain_text('It says "Answer 4", and no more.')
    expect(page.locator("mark")).to_have_text(["answer 4"])
    page.get_by_role("link", name="All disagreements").click()
    expect(page.locator("h2")).to_have_text(["c1", "c2", "c4"])


def test_each_role_is_refused_what_the_command_line_refuses(page, server, team):
    arm()
    tokens = team()
    page.goto(f"{server.url}/")
    page.get_by_label("Token").fill("tu_nobody")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No member")

    def disarm_as(name):
        page.context.clear_cookies()
        page.goto(f"{server.url}/")
        page.get_by_label("Token").fill(tokens[name])
        page.keyboard.press("Enter")
        page.get_by_text("Take its authority away").click()
        page.get_by_label("Reason").fill("a test")
        button = page.get_by_role("button", name="Disarm")
        expect(button).to_be_enabled(enabled=name == "admin")
        button.evaluate("button => button.form.submit()")

    for name, refusal in (("member", "Only an owner or an admin may disarm"), ("agent", "Only a person may disarm")):
        disarm_as(name)
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    disarm_as("admin")
    expect(page.locator("#arming .badge")).to_have_text("DISARMED")
    expect(page.locator("#arming tbody tr").last).to_contain_text("admin")


def test_markup_stays_text_on_pages_and_in_a_saved_report(page, server):
    cases = [
        case | {"id": case["id"] + MARKUP, "output": case["output"] + MARKUP, "author": f"{n % 2}{MARKUP}"}
        for n, case in enumerate(labelled(40))
    ]
    said = recorded(cases, wrong={cases[0]["id"]}, reason=f"`{MARKUP}`", judge=MARKUP, variant=MARKUP)
    run = trueup.calibrate(cases, verdicts=said).run
    Path("errors.html").write_text(trueup.format_report(trueup.errors(), "html"))
    Path("report.html").write_text(trueup.format_report(trueup.report(), "html"))

    def check():
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main :is(img, script), #x").count() == 0
        assert page.title().endswith("trueup")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(server.link(f"/runs/{run}"))
    check()
    page.get_by_role("link", name="where judge and labels differ").click()
    expect(page.locator("mark")).to_have_text([MARKUP])
    check()
    for path in ("/", "/runs", "/rubrics"):
        page.goto(server.url + path)
        check()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    files = [Path(name).absolute().as_uri() for name in ("errors.html", "report.html")]
    for file in files:
        page.goto(file)
        check()
    assert asked == files
    assert page.locator("a").count() == 0 < page.locator("svg.gauge").count()


def test_an_empty_page_says_what_to_do_and_fills_by_itself(page, server):
    page.goto(server.link())
    expect(page.locator(".empty")).to_contain_text("trueup demo")
    assert not Path(".trueup").exists()
    trueup.calibrate(labelled(40), judge=right)
    expect(page.locator(".checks li")).to_have_count(6)


def test_no_column_of_a_table_is_out_of_sight_on_a_phone(page):
    cases = labelled(40)
    report = trueup.calibrate(cases, verdicts=recorded(cases, judge="one") + recorded(cases, judge="another"))
    page.set_viewport_size({"width": 380, "height": 800})
    page.set_content(trueup.format_report(report, "html"))
    assert page.locator(".scrolls").first.evaluate("table => table.scrollWidth <= table.clientWidth")
    named = page.locator("td[data-column=kappa]").first.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert named == '"kappa"'
