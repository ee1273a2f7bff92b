import itertools
import json
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from support.scripted_server import ScriptedServer, user_text

import trueup
from trueup.features.compare.api import compare

OLD, NEW = {"name": "r", "text": "old words"}, {"name": "r", "text": "new words"}


def scripted(script):
    """A judge whose class is `script(work, rubric's first word, how often this was asked before)`."""
    asked = defaultdict(itertools.count)

    def judge(case):
        key = case["output"], case["rubric"].split()[0]
        return {"kind": script(*key, next(asked[key]))}

    return judge


def cases(*names):
    return [{"id": name, "output": name} for name in names]


def test_only_fixtures_that_disagree_go_deeper_and_both_arms_do():
    def script(work, arm, turn):
        old = {"calm": 0, "split": 1, "coin": turn % 2, "late": min(turn, 3), "wild": turn}[work]
        return f"k{old if arm == 'old' else 0}"

    arguments = cases("calm", "split", "coin", "late", "wild"), [OLD, NEW], scripted(script)
    report = compare(*arguments, field="kind", concurrency=1)
    depths = {name: (len(result.old.trials), len(result.new.trials)) for name, result in report.fixtures.items()}
    assert depths == {"calm": (3, 3), "split": (7, 7), "coin": (7, 7), "late": (11, 11), "wild": (15, 15)}
    assert (report.spend.calls, report.direction) == (86, "better")
    assert "-old words\n+new words" in report.diff


def test_equal_rubrics_take_separate_draws_and_one_trial_is_a_smoke_test():
    report = compare(cases("a"), [OLD, OLD], scripted(lambda work, arm, turn: turn), field="kind", trials=1)
    assert {*report.fixtures["a"].old.trials, *report.fixtures["a"].new.trials} == {"0", "1"}
    assert (report.spend.calls, report.direction, report.exit_code) == (2, None, 3)


@pytest.fixture
def chat(monkeypatch):
    def serve(script):
        server = ScriptedServer(
            lambda number, body: json.dumps(script(body["messages"][0]["content"], user_text(body)))
        )
        monkeypatch.setenv("OPENAI_BASE_URL", server.__enter__().openai_url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        servers.append(server)
        return server

    servers = []
    yield serve
    for server in servers:
        server.__exit__()


def test_fixture_folders_with_personas_and_metrics(cli, save, chat):
    card = {"intent": "SECRET intent", "expected_outcome": "gated_auto", "persona": "security"}
    save("fixtures/F6-auth/fixture.json", {"id": "F6", "role": "negative_control", "metric": "variance", **card})
    save("fixtures/F6-auth/diff.patch", "+require_admin")
    save("fixtures/F6-auth/context/app/user.rb", "class User")
    save("fixtures/F6-auth/files/admin.rb", "class Admin")
    Path("fixtures/F6-auth/files/logo.png").write_bytes(b"\x89PNG\0\xff")
    Path("fixtures/F6-auth/context/link").symlink_to(save("outside.txt", "SECRET file").resolve())
    save("fixtures/F6-auth/context/.env", "SECRET=1")
    save("fixtures/F7/fixture.json", {"metric": "severity", "persona": "testing", "expected": "p1"})
    save("fixtures/F7/files/new.rb", "+untested")
    save("fixtures/F8/fixture.json", {"expected": []})
    save("fixtures/F8/diff.patch", "+clean")
    save("personas/security.md", "You hunt for missing permission checks.")
    finding = {"autofix_class": "gated_auto", "severity": "P1"}
    server = chat(lambda system, user: {"findings": [] if "+clean" in user else [finding]})
    rubrics = "--rubric", save("old.md", "List findings."), "--rubric", save("new.md", "List all findings.")
    ran = cli("compare", "fixtures", *rubrics, "--judge", "openai:m", "--field", "findings[0].autofix_class", "--json")

    results = ran.json["fixtures"]
    assert {name: r["new"]["classes"] for name, r in results.items()} == {
        "F6": {"gated_auto": 3},
        "F7": {"P1": 3},
        "F8": {"(none)": 3},
    }
    assert ran.code == 0 and not any(r["missed_expected"] for r in results.values())
    assert all(word in " ".join(ran.json["notes"]) for word in ("logo.png", "link", ".env", "not used: variance"))
    bodies = [request.body for request in server.requests]
    system, user = (m["content"] for m in next(b for b in bodies if "+require_admin" in user_text(b))["messages"])
    assert "missing permission checks" in system and "class User" in user and "class Admin" in user
    sent = json.dumps(bodies)
    assert "persona throughout: testing" in sent
    assert not any(word in sent for word in ("SECRET", "gated_auto", "negative_control", "response_format"))


def test_a_git_baseline_iterations_and_a_budget(cli, save, chat, monkeypatch):
    def git(*arguments):
        identity = "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)

    save("sub/rubric.md", "Be lenient.")
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    monkeypatch.chdir("sub")
    save("trueup.toml", '[judges.paid]\nspec = "openai:m"\nprice = {call = 0.1}')
    save("cases.csv", "id,output,expected\na,one,yes\nb,two,yes")
    save("rubric.md", "Be strict.")
    chat(lambda system, user: {"verdict": "fail" if "strict" in system else "pass"})
    command = "compare", "cases.csv", "--judge", "paid", "--json", "--rubric"
    against_head = *command, "HEAD:rubric.md", "--rubric", "rubric.md"

    short = cli(*against_head, "--budget", 0.55)
    assert (short.code, short.json["direction"], short.json["spend"]["calls"]) == (4, None, 5)
    worse = cli(*against_head)
    assert (worse.code, worse.json["direction"], worse.json["spend"]["calls"]) == (1, "worse", 23)
    assert "-Be lenient.\n+Be strict." in worse.json["diff"]

    save("rubric.md", "Be fair.")
    again = cli(*command, worse.json["old"]["version"], "--rubric", "rubric.md")
    assert (again.code, again.json["spend"]["calls"], again.json["spend"]["reused"]) == (0, 6, 6)
    assert [(it["run"], it["direction"]) for it in again.json["earlier"]] == [(worse.json["run"], "worse")]
    assert cli(*command, "HEAD:sub/rubric.md", "--rubric", "rubric.md").json["spend"]["calls"] == 0
    save("check.py", "def fine(case):\n    return []")
    save("coded.yaml", "criteria: [{name: fine, python: 'check.py:fine'}]")
    git("add", ".")
    git("commit", "-m", "second")
    coded = *command, "HEAD:coded.yaml", "--rubric", "coded.yaml"
    assert cli(*coded).code == 0
    save("check.py", "def fine(case):\n    return ['no']")
    assert "check.py, which has changed since" in cli(*coded).err
    assert "git says" in cli(*command, "HEAD:other.md", "--rubric", "rubric.md").err


def test_a_new_version_may_add_a_class():
    old, new = OLD | {"classes": ["fix", "ask"]}, NEW | {"classes": ["fix", "ask", "skip"]}
    report = compare(cases("a"), [old, new], lambda case: "skip" if "new" in case["rubric"] else "Ask")
    assert (report.fixtures["a"].old.classes, report.fixtures["a"].new.classes) == ({"ask": 7}, {"skip": 7})


def test_a_field_that_no_reply_holds_is_not_a_pass():
    report = compare(cases("a"), [OLD, NEW], lambda case: {"other": 1}, field="kind")
    assert (report.exit_code, report.fixtures["a"].outcome) == (3, "no_verdict")
    assert "3 of the new rubric's 3 answers" in trueup.format_report(report)


@pytest.mark.parametrize(
    ("rubrics", "options", "cause"),
    [
        ([OLD], {}, "--rubric OLD --rubric NEW"),
        ([OLD, NEW | {"scale": [1, 5]}], {}, "different scales"),
        ([OLD, NEW], {"trials": 0}, "from 1 to 100"),
        ([OLD, "absent.md"], {}, "absent.md: cannot be read"),
    ],
)
def test_bad_input(rubrics, options, cause):
    with pytest.raises(trueup.InputError, match=cause):
        compare(cases("a"), rubrics, lambda case: "pass", **options)


def test_a_dry_run_counts_the_opening_calls_that_the_ledger_lacks(cli, save, chat):
    server = chat(lambda system, user: {"reason": "It is so.", "verdict": "pass"})
    given = "compare", save("cases.json", cases("a", "b")), "--judge", "openai:gpt-4o-mini"
    given += "--rubric", save("old.md", "Be right."), "--rubric", save("new.md", "Be kind.")
    [cost] = cli(*given, "--dry-run", "--json").json["estimates"]
    assert (cost["calls"], cost["reused"], server.requests, Path(".trueup").exists()) == (12, 0, [], False)
    assert 0 < cost["usd"] < cost["most_usd"]
    assert cli(*given, "--json").json["spend"]["calls"] == 12
    save("new.md", "Be brief.")
    for fresh, expected in (((), (6, 6)), (("--fresh",), (12, 0))):
        [cost] = cli(*given, *fresh, "--dry-run", "--json").json["estimates"]
        assert (cost["calls"], cost["reused"]) == expected


def test_runs_are_listed_without_their_cases_whatever_their_names_hold():
    odd = {"name": 'a,"fixtures":{', "text": "old words"}
    compared = compare(cases("a"), [odd, NEW], lambda case: "pass")
    graded = trueup.judge(cases(',"verdicts":['), odd, lambda case: "pass")
    listed = [(run.id, run.state, run.about) for run in trueup.list_runs().runs]
    assert listed == [(report.run, report.state, report.about) for report in (graded, compared)]
