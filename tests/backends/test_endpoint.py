"""Addresses, keys and fingerprints of the HTTP judges."""

import asyncio
import subprocess
import sys
import traceback

import pytest
from support.asking import CLAUDE, GPT, REQUEST, ask, exchange, opened, send_each, url_for
from support.scripted_server import PASSING, Answer, Fault, ScriptedServer

from trueup.backends.base import FatalError, TransientError
from trueup.domain.errors import InputError

KEY = "sk-test-0123456789abcdef"
both = pytest.mark.parametrize(("spec", "prefix"), [(GPT, "OPENAI"), (CLAUDE, "ANTHROPIC")])


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    for prefix in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL"):
            monkeypatch.delenv(f"{prefix}_{name}", raising=False)


def test_opening_and_pricing_import_no_sdk():
    code = (
        "import sys; from trueup.backends.registry import *; from trueup.backends.base import *\n"
        f"for spec in {GPT, CLAUDE}:\n"
        "    assert open_backend(BackendOptions(JudgeSettings(spec=spec))).most_usd(Request('a'))\n"
        "assert not {'openai', 'anthropic', 'aiohttp'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@both
def test_a_missing_key_is_named(spec, prefix):
    with pytest.raises(InputError, match=f"{prefix}_API_KEY is not set"):
        asyncio.run(opened(spec).start())
    with pytest.raises(InputError, match="TEAM_KEY is not set"):
        ask(spec, PASSING, api_key_env="TEAM_KEY")


@both
def test_the_environment_gives_address_and_key(spec, prefix, monkeypatch):
    with ScriptedServer() as server:
        monkeypatch.setenv(f"{prefix}_BASE_URL", url_for(spec, server) + "/")
        assert send_each(opened(spec), REQUEST)[0].text == PASSING
        monkeypatch.setenv(f"{prefix}_API_KEY", f"{KEY}\r\n")
        send_each(opened(spec), REQUEST)
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"


@both
def test_a_server_in_the_project_file_gets_only_the_key_named_for_it(spec, prefix, monkeypatch):
    monkeypatch.setenv(f"{prefix}_API_KEY", KEY)
    assert KEY not in str(exchange(spec, PASSING)[1])
    assert KEY in exchange(spec, PASSING, api_key_env=f"{prefix}_API_KEY")[1].headers["authorization"]


@both
@pytest.mark.parametrize("header", ["X-Gateway-Key", "Authorization", "authorization"])
def test_the_users_own_headers_go_only_to_the_users_own_server(spec, prefix, header, monkeypatch):
    monkeypatch.setenv(f"{prefix}_CUSTOM_HEADERS", f"X-Team: private-team\n{header}: Bearer {KEY}")
    monkeypatch.setenv("OPENAI_ORG_ID", "private-org")
    monkeypatch.setenv("TEAM_KEY", "named-for-it")
    elsewhere = exchange(spec, PASSING, api_key_env="TEAM_KEY")[1]
    assert KEY not in str(elsewhere) and "private" not in str(elsewhere)
    assert elsewhere.headers["authorization"] == "Bearer named-for-it"
    with ScriptedServer(lambda *_: Answer(f"I saw {KEY}")) as server:
        monkeypatch.setenv(f"{prefix}_BASE_URL", url_for(spec, server))
        assert send_each(opened(spec), REQUEST)[0].text == "I saw [hidden]"
    assert server.requests[0].headers[header.lower()] == f"Bearer {KEY}"


@pytest.mark.parametrize("status", [401, 500])
@pytest.mark.parametrize("echo", [KEY, "sk-test-********cdef", "x" * 390 + KEY])
def test_an_echoed_key_reaches_no_error(status, echo, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    with pytest.raises((FatalError, TransientError)) as raised:
        ask(GPT, Fault(status, {"error": {"message": f"Bad: {echo}"}}), api_key_env="TEAM_KEY")
    assert "sk-" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("step", [Answer(f"I saw {KEY}", model=KEY), Fault(400, f"what is {KEY}?")])
def test_an_echoed_key_reaches_no_reply(step, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY)
    reply = ask(GPT, step, api_key_env="TEAM_KEY")
    assert "[hidden]" in reply.text
    assert KEY not in repr(reply)


def test_a_stand_in_key_spoils_no_verdict(monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "pass")
    assert ask(GPT, PASSING, api_key_env="TEAM_KEY").text == PASSING


@both
def test_credentials_in_the_address_are_used_and_never_shown(spec, prefix):
    with ScriptedServer(lambda *_: Fault(401, "neither hunter2 nor opensesame works")) as server:
        url = url_for(spec, server).replace("//", "//ann:hunter2@") + "?api-version=1&key=opensesame"
        with pytest.raises(FatalError, match=r"neither \[hidden\] nor \[hidden\]") as raised:
            send_each(opened(spec, base_url=url), REQUEST)
    assert "hunter2" not in str(raised.value)
    assert "opensesame" not in str(raised.value)
    assert server.requests[0].headers["authorization"] == "Basic YW5uOmh1bnRlcjI="
    assert server.requests[0].query == {"api-version": "1", "key": "opensesame"}


@pytest.mark.parametrize("url", ["localhost:8000/v1", "http://ann:hunter2@127.0.0.1:port", "http://[::1"])
def test_a_malformed_address_is_an_input_error(url):
    with pytest.raises(InputError, match="base_url is not a web address") as raised:
        opened(GPT, base_url=url)
    assert "hunter2" not in str(raised.value)


def test_a_misplaced_or_mangled_key_is_not_shown(monkeypatch):
    monkeypatch.setenv("TEAM_KEY", f"“{KEY}”")
    for variable in (KEY, "TEAM_KEY"):
        with pytest.raises(InputError) as raised:
            ask(GPT, PASSING, api_key_env=variable)
        assert KEY not in str(raised.value)


def test_the_fingerprint_follows_what_can_change_a_reply(monkeypatch):
    url = "http://127.0.0.1:1/v1"

    def fingerprint(spec=GPT, **settings):
        return opened(spec, **{"base_url": url} | settings).fingerprint

    different = [
        fingerprint(),
        fingerprint("openai:gpt-4o-mini"),
        fingerprint("anthropic:gpt-4o"),
        fingerprint(base_url="http://127.0.0.1:2/v1"),
        fingerprint(base_url=f"{url}?api-version=2"),
        fingerprint(temperature=0),
        fingerprint(max_tokens=100),
        fingerprint(reasoning_effort="low"),
    ]
    assert len(set(different)) == len(different)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert {
        fingerprint(base_url=None),
        fingerprint(base_url="http://ann:hunter2@127.0.0.1:1/v1/?key=opensesame"),
        fingerprint(timeout=1, concurrency=2, api_key_env="TEAM_KEY", price={"input": 1}),
    } == {different[0]}
