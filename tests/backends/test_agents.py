"""The coding agents as judges, against stand-ins. PATH holds nothing else, so a real one can never run."""

import json
import sys
from pathlib import Path

import pytest
from support.asking import REQUEST, SCHEMA, opened, send_each

from trueup.backends.base import FatalError, TransientError
from trueup.domain.errors import InputError
from trueup.domain.exchange import Request

STAND_IN = """#!{python} -S
import json, os, sys, time
arguments, home = sys.argv[1:], os.environ["HOME"]
schema = open(arguments[arguments.index("--output-schema") + 1]).read() if "--output-schema" in arguments else None
seen = dict(arguments=arguments, stdin=sys.stdin.read(), folder=os.getcwd(), files=os.listdir(), schema=schema)
seen |= dict(env=dict(os.environ), home=[name for _, _, names in os.walk(home) for name in names])
with open({log!r}, "a") as log:
    print(json.dumps(seen), file=log)
open("left-behind", "w").close()
time.sleep({seconds})
print({out!r})
print({err!r}, file=sys.stderr)
sys.exit({code})
"""
SPECS = {"claude": "claude-code:sonnet", "codex": "codex:gpt-5", "opencode": "opencode:acme/m"}
VERDICT = '{"verdict": "pass"}'


def claude(**fields):
    return [{"type": "result", "subtype": "success", "is_error": False, **fields}]


def codex_says(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


def opencode_step(text, reason):
    part = {"reason": reason, "cost": 0.01, "tokens": {"input": 10, "output": 2, "reasoning": 3, "cache": {"read": 40}}}
    return [{"type": "step_start"}, {"type": "text", "part": {"text": text}}, {"type": "step_finish", "part": part}]


ANSWERS = {
    "claude": claude(
        result="Done.",
        structured_output={"verdict": "pass"},
        total_cost_usd=0.02,
        usage={"input_tokens": 20, "cache_read_input_tokens": 80, "output_tokens": 10},
    ),
    "codex": [
        {"type": "error", "message": "Reconnecting 1/5"},
        codex_says("Let me look."),
        codex_says(VERDICT),
        {"type": "turn.completed", "usage": {"input_tokens": 100, "cached_input_tokens": 80, "output_tokens": 10}},
    ],
    "opencode": [*opencode_step("Let me look.", "tool-calls"), *opencode_step(VERDICT, "stop")],
}


@pytest.fixture(autouse=True)
def install(workdir, monkeypatch):
    for name in ("bin", "home/.codex/skills/mine", "home/.agents/skills/mine"):
        (workdir / name).mkdir(parents=True)
    for name in (".codex/auth.json", ".codex/AGENTS.md", ".codex/skills/mine/SKILL.md", ".agents/skills/mine/SKILL.md"):
        (workdir / "home" / name).write_text("{}")
    monkeypatch.setenv("PATH", str(workdir / "bin"))
    monkeypatch.setenv("HOME", str(workdir / "home"))
    log = workdir / "calls.jsonl"

    def stand_in(program, events, code=0, err="", seconds=0):
        out = "\n".join(["[warn] an update is ready", *map(json.dumps, events)])
        script = STAND_IN.format(python=sys.executable, log=str(log), out=out, err=err, code=code, seconds=seconds)
        (workdir / "bin" / program).write_text(script)
        (workdir / "bin" / program).chmod(0o755)
        return lambda: [json.loads(line) for line in log.read_text().splitlines()]

    return stand_in


@pytest.mark.parametrize(("program", "usd"), [("claude", 0.02), ("codex", None), ("opencode", 0.02)])
def test_each_call_has_an_empty_folder_of_its_own(install, monkeypatch, program, usd):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("TRUEUP_TOKEN", "a member's token")
    calls = install(program, ANSWERS[program])
    reply, _ = send_each(opened(SPECS[program]), REQUEST, REQUEST)
    assert (reply.text, reply.finish, reply.usd) == (VERDICT, "stop", usd)
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (100, 80, 10)
    first, second = calls()
    assert first["folder"] != second["folder"] and not Path(first["folder"]).exists()
    assert second["files"] == [] and not Path(first["folder"]).is_relative_to(Path.cwd())
    assert REQUEST.user in first["stdin"] and REQUEST.user not in str(first["arguments"])
    assert REQUEST.system in first["stdin"] + str(first["arguments"])
    assert not {"CLAUDECODE", "TRUEUP_TOKEN"} & first["env"].keys()


def test_claude_has_no_tools_and_takes_a_long_rubric_on_standard_input(install):
    calls = install("claude", ANSWERS["claude"])
    send_each(opened(SPECS["claude"], price={"call": 0.5}), REQUEST, Request("work", "rule " * 50_000))
    short, long = calls()
    after = dict(zip(short["arguments"], short["arguments"][1:], strict=False))
    assert (after["--tools"], after["--model"], after["--max-budget-usd"]) == ("", "sonnet", "0.5")
    assert json.loads(after["--json-schema"]) == SCHEMA
    assert {"--safe-mode", "--strict-mcp-config", "--no-session-persistence"} <= {*short["arguments"]}
    assert long["stdin"].count("rule") == 50_000


def test_codex_finds_the_login_and_no_skill(install):
    calls = install("codex", ANSWERS["codex"])
    send_each(opened(SPECS["codex"]), REQUEST)
    [call] = calls()
    assert call["home"] == ["auth.json"] and call["env"]["CODEX_HOME"].startswith(call["env"]["HOME"])
    assert {"read-only", "--ephemeral", "--ignore-user-config", "project_doc_max_bytes=0"} <= {*call["arguments"]}
    assert json.loads(call["schema"]) == SCHEMA
    assert Path("home/.codex/auth.json").exists()


def test_opencode_shares_nothing_and_reads_no_settings(install, monkeypatch):
    monkeypatch.setenv("OPENCODE_AUTO_SHARE", "1")
    calls = install("opencode", ANSWERS["opencode"])
    send_each(opened(SPECS["opencode"]), REQUEST)
    [call] = calls()
    env = call["env"]
    assert json.loads(env["OPENCODE_CONFIG_CONTENT"]) == {"share": "disabled", "permission": {"*": "deny"}}
    assert (
        "--pure" in call["arguments"] and env["OPENCODE_DISABLE_EXTERNAL_SKILLS"] and "OPENCODE_AUTO_SHARE" not in env
    )
    assert Path(env["XDG_CONFIG_HOME"]).parent.name == Path(call["folder"]).parent.name


@pytest.mark.parametrize(
    ("program", "events", "code", "finish"),
    [
        ("claude", claude(is_error=True, result=VERDICT), 0, "error"),
        ("claude", claude(subtype="error_max_turns"), 1, "error"),
        ("claude", claude(is_error=True, result="Prompt is too long"), 1, "too_long"),
        ("claude", claude(result=VERDICT, stop_reason="refusal"), 0, "refused"),
        ("claude", ANSWERS["claude"], 1, "error"),
        ("codex", [codex_says(VERDICT)], 0, "error"),
        ("codex", [codex_says(VERDICT), {"type": "turn.failed", "error": {"message": "lost"}}], 1, "error"),
        ("opencode", opencode_step(VERDICT, "length"), 0, "length"),
        ("opencode", [{"type": "text", "part": "odd"}], 0, "error"),
    ],
)
def test_a_call_that_did_not_end_well_is_no_answer(install, program, events, code, finish):
    install(program, events, code)
    assert send_each(opened(SPECS[program]), REQUEST)[0].finish == finish


@pytest.mark.parametrize(
    ("program", "events", "err", "kind"),
    [
        ("claude", claude(is_error=True, result="Invalid API key sk-0123456789"), "", FatalError),
        ("claude", claude(is_error=True, api_error_status=529), "", TransientError),
        ("codex", [], "error: unexpected argument '--ignore-rules'\n\nUsage: codex exec\n\nTry --help.", FatalError),
        (
            "opencode",
            [{"type": "error", "error": {"name": "APIError", "data": {"statusCode": 429}}}],
            "",
            TransientError,
        ),
    ],
)
def test_faults_of_the_program_stop_or_retry(install, monkeypatch, program, events, err, kind):
    monkeypatch.setenv("SOME_KEY", "sk-0123456789")
    install(program, events, 1, err)
    with pytest.raises(kind) as fault:
        send_each(opened(SPECS[program]), REQUEST)
    assert "sk-0123456789" not in str(fault.value)


def test_a_program_that_hangs_is_ended(install):
    install("codex", ANSWERS["codex"], seconds=60)
    assert send_each(opened(SPECS["codex"], timeout=0.2), REQUEST)[0].text == "no reply within 0.2 seconds"


def test_what_cannot_work_is_named():
    with pytest.raises(InputError, match="'claude', which is not on PATH"):
        send_each(opened(SPECS["claude"]), REQUEST)
    with pytest.raises(InputError, match="takes no temperature"):
        opened(SPECS["codex"], temperature=0)


def test_a_comparison_through_an_agent(install, cli):
    calls = install("claude", ANSWERS["claude"])
    Path("cases.csv").write_text("id,output\na,four")
    Path("rubric.md").write_text("Is the sum right?")
    ran = cli("compare", "cases.csv", *["--rubric", "rubric.md"] * 2, "--judge", SPECS["claude"], "--json")
    assert (ran.code, len(calls()), ran.json["spend"]["usd"]) == (0, 6, pytest.approx(0.12))
