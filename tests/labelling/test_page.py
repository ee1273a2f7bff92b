"""The labelling page, in a real browser."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from support.armed_project import arm
from support.corpora import write

import trueup

MARKUP = '<img src=x onerror="document.title=`run`"><script>document.title="run"</script></pre>'
DIFF = "--- a/pay.py\n+++ b/pay.py\n@@ -1,2 +1,2 @@\n total = 1\n-return total\n+return <b>total</b>"


def press(page, key):
    """Labels the case on the page, and waits for the next."""
    case = page.get_attribute("#case", "data-case")
    page.keyboard.press(key)
    page.wait_for_selector(f'#desk:not(:has(#case[data-case="{case}"])) #last[data-case="{case}"]')
    return case


def test_twenty_cases_by_keyboard_across_a_reload(unlabelled, page):
    truth = unlabelled()
    command = ["trueup", "label", "cases.jsonl", "--verdicts", "verdicts.csv", "--holdout", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as running:
        try:
            replies = []
            page.on("response", lambda reply: reply.status == 200 and replies.append(reply))
            page.goto(running.stderr.readline().split()[-1])

            def label(count):
                return [press(page, truth[page.get_attribute("#case", "data-case")][0]) for _ in range(count)]

            given = label(10)
            waiting = page.get_attribute("#case", "data-case")
            assert not any("of the judge" in reply.text() or "judge said" in reply.text() for reply in replies)
            page.reload()
            assert (page.get_attribute("#case", "data-case"), page.inner_text("#count")) == (waiting, "10")

            page.keyboard.press("n")
            page.keyboard.type("past first\n")
            press(page, "s")
            page.keyboard.press("u")
            page.wait_for_selector(f'#case[data-case="{waiting}"]')
            assert page.input_value("#note") == "past first"
            given += label(10)
            page.wait_for_selector("#count:text-is('20')")
            page.keyboard.press("v")
            assert "a reason of the judge's" in page.inner_text("#verdict:visible")
        finally:
            running.send_signal(signal.SIGINT)
        report = json.loads(running.stdout.read())
    assert (running.returncode, report["labelled"], report["out"]) == (3, 20, "cases.labelled.csv")
    trueup.resume_labelling(out="labels.json")
    rows = json.loads(Path("labels.json").read_text())
    assert [(row["id"], row["label"]) for row in rows] == [(case, truth[case]) for case in given]
    assert rows[10]["label_notes"] == "past first"


def test_the_page_is_the_same_whatever_the_judge_said(server, page):
    page.goto(server.link("/label"))
    pages = set()
    for verdict in ("pass", "fail"):
        write("cases.csv", [{"id": "a", "output": "text", "verdict": verdict, "reason": verdict, "score": verdict}])
        labelling = trueup.label("cases.csv").labelling
        pages.add(page.goto(f"{server.url}/label").text().replace(labelling, ""))
    assert len(pages) == 1


def test_chats_calls_and_diffs_are_readable_and_markup_stays_text(server, page):
    call = {"type": "tool_use", "name": "find_order", "input": {"query": MARKUP}}
    messages = [
        {"role": "user", "content": MARKUP},
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [{"type": "tool_result", "content": "none found"}]},
        {"role": "assistant", "content": f"It ships on Monday.\n```diff\n{DIFF}\n```"},
    ]
    Path("rubric.md").write_text(MARKUP)
    trueup.label([{"id": MARKUP, "messages": messages, "verdict": "pass", "reason": MARKUP}], "rubric.md", holdout=0)
    page.goto(server.link("/label"))
    assert page.locator("#case h3").all_inner_texts() == ["User", "Assistant", "Tool", "Assistant · to be labelled"]
    assert page.inner_text(".part-user .words") == MARKUP
    assert json.loads(page.inner_text(".piece-call pre")) == {"query": MARKUP}
    assert page.inner_text(".line-added").strip() == "+return <b>total</b>"

    page.locator(".judged .words").select_text()
    page.keyboard.press("m")
    page.keyboard.type("<i>invented</i>\n")
    press(page, "f")
    page.keyboard.press("v")
    assert MARKUP in page.inner_text("#verdict:visible")
    assert (page.locator("main img, main script").count(), page.title()) == (0, "Label · trueup")
    trueup.resume_labelling(out="labels.json")
    (row,) = json.loads(Path("labels.json").read_text())
    (issue,) = json.loads(row["known_issues"])
    assert issue == {"description": "<i>invented</i>", "quote": "It ships on Monday.", "start": 0, "end": 19}


@pytest.mark.parametrize(
    ("case", "keys", "label"),
    [
        ({"output_a": "one", "output_b": "two", "verdict": "a"}, "b", "b"),
        ({"output": "one", "verdict": "billing"}, "1", "billing"),
        ({"output": "one", "score": 3.5}, "2.5\n", "2.5"),
    ],
)
def test_other_scales(server, page, case, keys, label):
    trueup.label([case])
    page.goto(server.link("/label"))
    page.keyboard.type(keys)
    assert page.inner_text("#last b") == label


def test_the_audit_queue(server, page):
    arm("\n[audit]\npasses = 1\nfails = 1\n")
    for number in (1, 2):
        trueup.record_attempt(f"good answer {number} under the gate", id=f"a{number}")
    page.goto(server.link("/label"))
    assert press(page, "f") == "a1"
    page.keyboard.press("u")
    page.wait_for_selector('#case[data-case="a1"]')
    assert [press(page, "p"), press(page, "f")] == ["a1", "a2"]
    assert page.inner_text("#nothing-left h2") == "No audit is waiting"
    assert trueup.audit_queue().waiting == 0


def test_an_agents_token_is_refused(unlabelled, server, page, monkeypatch):
    unlabelled(10)
    trueup.label("cases.jsonl", verdicts="verdicts.csv")
    monkeypatch.setenv("TRUEUP_TOKEN", trueup.add_member("owner", role="owner").token)
    monkeypatch.setenv("TRUEUP_TOKEN", trueup.add_member("bot", agent=True).token)
    assert page.goto(server.link("/label")).status == 403
    assert "only a person may give a label" in page.inner_text("main").casefold()
