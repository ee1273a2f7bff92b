"""Every command, run on a small project."""

import json
import re
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support import armed_project
from support.corpora import labelled, recorded, write
from support.scripted_server import ScriptedServer

JUDGES = """\
def grade(case):
    good = "good" in case["output"] or " 4 " in case["output"]
    return {"reason": "It reads well." if good else "It is bad.", "verdict": "pass" if good else "fail"}

def brief(case):
    return "pass" if len(case["output"]) < 110 else "fail"

def depth(case):
    return {"depth": {"score": min(10, len(case["output"].split())), "reason": "It is thin."}}
"""
SCORED = """\
criteria:
  - {name: depth, question: How deep is it?, weight: 0.75, scale: [0, 10]}
  - name: contact
    weight: 0.25
    not_contains: wrong@example.org
    deductions: [{error: wrong address, points: 1}]
guards: [{same_error: 2, cap: 2}]
"""
CONTROLS = [
    {"id": "thin", "output": "Mail wrong@example.org or wrong@example.org", "role": "negative_control"},
    {"id": "expert", "output": "word " * 12, "role": "expert_reference"},
]
LIVE = "--rubric rubric.md --judge python:judges:grade --concurrency 1"


@pytest.fixture(autouse=True)
def project(workdir):
    Path("judges.py").write_text(JUDGES)
    Path("rubric.md").write_text("Is this a good answer?\n")
    Path("strict.md").write_text("Pass an answer only if it has good manners.\n")
    Path("scored.yaml").write_text(SCORED)
    write("cases.jsonl", labelled(20))
    write("controls.jsonl", CONTROLS)


def name_model(url, spec="openai:m"):
    Path("trueup.toml").write_text(
        f'[judges.m]\nspec = "{spec}"\nbase_url = "{url}"\napi_key_env = "DUMMY_KEY"\nprice = {{call = 0.001}}\n'
    )


def part(text, name):
    found = re.search(rf"<{name}-\w+>\n(.*?)\n</{name}-", text, re.DOTALL)
    return found[1] if found else ""


def model(number, body):
    """Fails bad work only where the rubric speaks of manners. As an agent, it says what its skill mentions."""
    system, user = (message["content"] for message in body["messages"])
    keys = body["response_format"]["json_schema"]["schema"]["properties"]
    if "move" in keys:
        reply = {"move": "tighten", "criterion": "", "wording": ["Mind the manners."]}
    elif "deliverable" in keys:
        known = " ".join(re.findall(r"Mention ([\w ]+)", system))
        reply = {"deliverable": f"Notes: {known}", "status": ["all met"], "ambiguities": ["None."]}
    elif "item_1" in keys:
        words, work = re.findall(r"says (\w+)", part(user, "checklist")), part(user, "deliverable")
        reply = {f"item_{n}": {"status": "met" if word in work else "missed"} for n, word in enumerate(words, 1)}
    elif "scope" in keys:
        reply = {aspect: {"verdict": "match"} for aspect in ("triggers", "scope", "outputs")}
    elif "median_1" in keys:
        reply = {key: {"prompt": key, "critical": ["says alpha"], "other": ["says beta", "says gamma"]} for key in keys}
    else:
        answer = {"reason": "So it reads.", "verdict": "fail" if "manners" in system and "bad " in user else "pass"}
        reply = answer if "verdict" in keys else dict.fromkeys(keys, answer)
    return json.dumps(reply)


@pytest.fixture
def server():
    with ScriptedServer(model) as server:
        name_model(server.openai_url)
        yield server


def test_init(pin):
    pin("init starter")
    pin("init graded --example transcript", brief=True)
    files = sorted(file for folder in ("starter", "graded") for file in Path(folder).iterdir())
    pin.note("files", "\n".join(f"{file} {pin.digest(file.read_text(encoding='utf-8'))}" for file in files))
    pin.check()


def test_demo(pin):
    pin("demo --judge python:judges:brief", brief=True)
    pin.note("page", pin.digest(Path("trueup-demo.html").read_text(encoding="utf-8")))
    pin.check()


def test_judge(pin):
    write("few.jsonl", labelled(5))
    pin(f"judge few.jsonl {LIVE} --out verdicts.csv")
    pin.keep("verdicts.csv")
    pin.printed(f"judge missing.jsonl {LIVE}")
    pin.check()


def test_calibrate_live(pin):
    pin(f"calibrate cases.jsonl {LIVE} --dry-run")
    pin(f"calibrate cases.jsonl {LIVE} --full")
    pin("report", brief=True)
    pin("report --errors")
    pin("report --list")
    pin("report --history rubric.md")
    pin.check()


def test_calibrate_recorded(pin):
    write("verdicts.csv", recorded(labelled(20), wrong=("c1", "c2")))
    pin("calibrate cases.jsonl --verdicts verdicts.csv", brief=True)
    for format in ("text", "markdown", "junit", "html"):
        pin.note(f"printed as {format}", pin.digest(pin.call(f"report --format {format}").out))
    pin.check()


def test_calibrate_known_issues(pin):
    write("graded.jsonl", [*CONTROLS, {"id": "letter", "output": "Please write to wrong@example.org about it."}])
    Path("known-issues.md").write_text(
        "# Known issues\n\n## The letter (letter)\n\n- **[factual]** It gives a wrong address.\n"
        "  Detection target: `[WARN] wrong@example.org`.\n"
    )
    pin("calibrate graded.jsonl --known-issues known-issues.md --rubric scored.yaml --judge python:judges:depth")
    pin.check()


def test_compare_live(pin, server):
    write("few.jsonl", labelled(6))
    command = "compare few.jsonl --rubric rubric.md --rubric strict.md --judge m --concurrency 1"
    pin(f"{command} --dry-run", brief=True)
    pin(command)
    pin.check()


def test_compare_recorded(pin):
    cases = labelled(6)
    write("few.jsonl", cases)
    old, new = recorded(cases, (1, 2, 3), ("c1", "c2"), variant="old"), recorded(cases, (1, 2, 3), variant="new")
    write("trials.csv", old + new)
    pin("compare few.jsonl --verdicts trials.csv --old old --new new", brief=True)
    pin.check()


def test_improve(pin, server):
    write("many.jsonl", labelled(60))
    pin("improve many.jsonl --rubric rubric.md --judge m --editor m --iterations 1 --apply")
    pin.keep("rubric.md")
    pin.check()


def test_probe(pin):
    pin(f"probe cases.jsonl {LIVE} --per-kind 3 --out twins.jsonl")
    pin.note("twins", pin.digest(Path("twins.jsonl").read_text(encoding="utf-8")))
    pin.check()


def test_label(pin):
    write("work.jsonl", [{key: case[key] for key in ("id", "input", "output")} for case in labelled(8)])
    pin(f"label work.jsonl {LIVE} --export")
    pin.check()


def test_pass_rate(pin):
    cases = labelled(60)
    write("work.jsonl", [case | {"label": None} if n >= 30 else case for n, case in enumerate(cases)])
    write("verdicts.csv", recorded(cases, (1,), ("c1", "c2", "c41")))
    pin("pass-rate work.jsonl --verdicts verdicts.csv")
    pin.check()


def test_anchor(pin):
    pin("anchor record controls.jsonl --rubric scored.yaml --judge python:judges:depth")
    pin.keep("anchors/scored/thin.yaml")
    pin("anchor verify")
    pin.check()


def test_lint(pin):
    pin("lint rubric.md scored.yaml")
    pin.check()


def test_score(pin):
    item = {"title": "It is clear", "max": 2, "allowed": [0, 1, 2], "evaluation": "model_judgment"}
    check = {"applicable": True, "score": 2, "confidence": "verified", "evidence_refs": ["site"]}
    answers = {"A-1": check, "A-2": check | {"score": 0, "evidence_refs": ["blog"]}, "Z-9": check}
    Path("snapshot").mkdir()
    for name, content in {
        "audit.json": {"version": "1.0", "items": [item | {"id": "A-1"}, item | {"id": "A-2"}]},
        "snapshot/audit.filled.json": {"sources": [{"id": "site"}], "checks": {"A-1": check, "A-2": check}},
        "responses.json": {"models": [{"name": "a", "checks": answers}]},
    }.items():
        Path(name).write_text(json.dumps(content))
    pin("score --rubric audit.json --snapshot snapshot --responses responses.json")
    pin("score --rubric audit.json --snapshot snapshot --mock", brief=True)
    pin.check()


def test_skill(pin, server):
    Path("notes").mkdir()
    Path("notes/SKILL.md").write_text(
        "---\nname: notes\ndescription: Writes notes. Use when asked for notes.\n---\nMention alpha beta.\n"
    )
    pin("skill init notes --executor m")
    scenarios = Path("notes/scenarios.yaml")
    pin.keep(scenarios)
    scenarios.write_text(scenarios.read_text().replace("approved: false", "approved: true"))
    pin("skill notes --executor m --concurrency 1")
    pin.check()


def test_arming(pin):
    armed_project.start_project("[audit]\npasses = 1.0\nfails = 1.0\n[stages.review]\nrubric = 'rubric.md'\n")
    history = [
        {key: case[key] for key in ("id", "input", "output", "author")}
        | {"stage": "review", "time": f"2020-01-01T{n // 60:02}:{n % 60:02}:00Z", "outcome": case["label"]}
        for n, case in enumerate(labelled(100))
    ]
    write("attempts.jsonl", history)
    gate = "gate --stage review --input question --author people"
    pin("attempts import attempts.jsonl")
    pin("capture --name first --since 2019-01-01 --per-pair 100")
    pin("report --corpus first", brief=True)
    pin("calibrate --corpus first --dry-run", brief=True)
    pin("calibrate --corpus first")
    advised = pin(gate, stdin="bad answer 200", brief=True)
    pin("repeat")
    pin("status")
    pin("certificate")
    pin("certificate verify")
    pin.keep("trueup.certificate.json")
    sent_back = pin(gate, stdin="bad answer 202")
    pin(gate, stdin="good answer 203", brief=True)
    pin("attempts audit")
    pin(f"attempts audit {sent_back['attempt']} reworked", brief=True)
    pin(f"attempts settle {advised['attempt']} reworked", brief=True)
    pin("watch")
    pin("disarm --reason 'It is retired.'")
    pin("spend")
    pin("spend --limit 50", brief=True)
    pin.check()


def test_member(pin):
    owner = pin("member add ana")["token"]
    pin.printed("member list")
    pin.env = {"TRUEUP_TOKEN": owner}
    pin("member add bot --agent", brief=True)
    pin("member rotate bot", brief=True)
    pin("member revoke bot", brief=True)
    pin("member list")
    Path("trueup.toml").write_text("[bars]\nkappa = {target = 0.5, floor = 0.3}\n")
    pin("member approve-bars")
    pin.check()


def kinds_of_rubric():
    """The arguments that judge one case under a plain, a scored, a pairwise and a template rubric."""
    write("one.jsonl", [{"id": "a", "input": "What is the fee?", "output": "A good five euros."}])
    write("pair.jsonl", [{"id": "a", "input": "What is the fee?", "output_a": "Five euros.", "output_b": "No idea."}])
    Path("pairwise.md").write_text("---\npairwise: true\n---\nWhich answer helps more?\n")
    Path("template.txt").write_text("Question: {question}\nAnswer: {response}\nReply PASS or FAIL.\n")
    return [
        "one.jsonl --rubric rubric.md",
        "one.jsonl --rubric scored.yaml",
        "pair.jsonl --rubric pairwise.md",
        "one.jsonl --rubric template.txt",
    ]


def answer_to(body):
    text = json.dumps(body)
    if "How deep" in text:
        return '{"depth": {"reason": "Thin.", "score": 4}}'
    return '{"reason": "Fine.", "verdict": "A"}' if "helps more" in text else '{"reason": "Fine.", "verdict": "pass"}'


def test_requests(pin):
    with ScriptedServer(lambda number, body: answer_to(body)) as server:
        for spec, url in (("openai:m", server.openai_url), ("anthropic:m", server.anthropic_url)):
            name_model(url, spec)
            for arguments in kinds_of_rubric():
                server.requests.clear()
                pin.call(f"judge {arguments} --judge m --concurrency 1")
                sent = [f"{its.path} {json.dumps(its.body, ensure_ascii=False)}" for its in server.requests]
                pin.note(f"sent to {spec}", "\n".join(sorted(sent)))
    pin.check()


def test_provider_fingerprints(pin, monkeypatch):
    """The address is part of the fingerprint, so it is fixed. The budget buys no call, and nothing may connect."""
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a call was sent"))
    for spec in ("openai:m", "anthropic:m"):
        name_model("http://127.0.0.1:9/v1", spec)
        ran = pin.call("calibrate cases.jsonl --rubric rubric.md --judge m --budget 0.0001 --json")
        (result,) = ran.json["results"]
        assert result["fingerprint"] and ran.json["spend"]["calls"] == 0
        pin.note(spec, result["fingerprint"])
    pin.check()


@pytest.mark.sqlite
def test_ledger_keys(pin):
    Path("fixed.py").write_text(
        "def judge(case):\n"
        "    return {'verdict': 'A' if 'output_a' in case else 'pass', 'depth': {'score': 4, 'reason': 'Thin.'}}\n"
    )
    for arguments in kinds_of_rubric():
        pin.call(f"judge {arguments} --judge python:fixed:judge --trials 2")
    pin.call("capture --name first --from cases.jsonl")
    with closing(sqlite3.connect(".trueup/ledger.db")) as ledger:
        for query in (
            "SELECT key, judge, text FROM replies",
            "SELECT version, content FROM rubrics",
            "SELECT kind, signature, series, corpus FROM runs",
            "SELECT corpus, name FROM captures",
        ):
            rows = [[its.hex() if isinstance(its, bytes) else str(its) for its in row] for row in ledger.execute(query)]
            pin.note(query, "\n".join(sorted(map(" ".join, rows))))
    pin.check()
