"""Faults reach the runner in the same terms through either SDK."""

import asyncio
import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from support.asking import CLAUDE, GPT, REQUEST, ask, opened, send_each, url_for
from support.scripted_server import PASSING, Answer, Fault, ScriptedServer

from trueup.backends.base import FatalError, TransientError
from trueup.backends.hosted.faults import retry_after
from trueup.domain.exchange import Request

both = pytest.mark.parametrize("spec", [GPT, CLAUDE])
PAGE = "<html><head><title>Bad gateway</title></head><body>nginx</body></html>"


def error(status, message="no", headers=None, **fields):
    return Fault(status, {"error": {"message": message, **fields}}, headers or {})


@both
@pytest.mark.parametrize(
    ("fault", "wait", "throttled", "billed"),
    [
        (error(429, headers={"retry-after": "7"}), 7, True, False),
        (error(429, headers={"retry-after-ms": "250", "retry-after": "1"}), 0.25, True, False),
        (
            Fault(429, [{"error": {"code": 429, "message": "You exceeded your current quota"}}]),
            None,
            True,
            False,
        ),
        (error(529, type="overloaded_error"), None, True, False),
        (error(402, headers={"retry-after": "2"}), 2, False, False),
        (error(408), None, False, True),
        (error(409), None, False, False),
        (error(500, "Context size has been exceeded."), None, False, True),
        (error(503), None, False, False),
        (error(400, headers={"x-should-retry": "true"}), None, False, False),
        (Fault(502, PAGE), None, False, True),
        (Fault(200, PAGE, {"content-type": "text/html"}), None, False, True),
        (Fault(200, '{"choices": [{"mess', {"content-type": "application/json"}), None, False, True),
        (Fault(200, b""), None, False, True),
        (Fault(200, {"choices": []}), None, False, True),
        (Fault(200, b"not gzip", {"content-encoding": "gzip"}), None, False, True),
        (error(200, code=429), None, True, True),
        (error(200, type="overloaded_error"), None, True, True),
        (Fault(drop=True), None, False, True),
    ],
)
def test_a_passing_fault_is_left_to_the_runner(spec, fault, wait, throttled, billed):
    with ScriptedServer(lambda *_: fault) as server, pytest.raises(TransientError) as raised:
        send_each(opened(spec, base_url=url_for(spec, server)), REQUEST)
    assert (raised.value.retry_after, raised.value.throttled, raised.value.billed) == (
        wait,
        throttled,
        billed,
    )
    assert len(server.requests) == 1
    assert "<" not in str(raised.value)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (error(401), "api_key_env"),
        (error(403, type="permission_error"), "api_key_env"),
        (error(400, "API key not valid. Please pass a valid API key."), "api_key_env"),
        (error(429, type="insufficient_quota"), "Add credit"),
        (error(429, code="project_spend_limit_exceeded"), "Add credit"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "Add credit"),
        (error(400, "Your credit balance is too low to access the API."), "Add credit"),
        (error(400, "You have reached your specified API usage limits."), "Add credit"),
        (error(402), "Add credit"),
        (error(200, code=402), "Add credit"),
        (error(404, "model: claude-9", type="not_found_error"), "model's name"),
        (error(400, "acme/x is not a valid model ID"), "model's name"),
        (Fault(404, PAGE), "address in base_url"),
        (Fault(307, "", {"location": "/elsewhere/messages"}), "address in base_url"),
        (error(400, "Unsupported value", param="temperature"), "judge's temperature"),
        (error(400, "This model does not support the effort parameter."), "judge's reasoning_effort"),
        (error(400, "'response_format' of type 'json_schema' is not supported"), "structured output"),
        (error(400, "max_tokens: 4096 > 2048, the most for this model"), "judge's max_tokens"),
    ],
)
@both
def test_a_lasting_fault_says_what_to_do(spec, fault, advice):
    with pytest.raises(FatalError, match=advice):
        ask(spec, fault)


@pytest.mark.parametrize(
    ("fault", "finish"),
    [
        (error(400, code="context_length_exceeded"), "too_long"),
        (error(400, "prompt is too long: 210000 tokens > 200000 maximum"), "too_long"),
        (error(400, "input length and `max_tokens` exceed context limit: 198000 + 4096"), "too_long"),
        (error(400, "This model's maximum context length is 8192 tokens. Lower max_tokens."), "too_long"),
        (error(200, "This endpoint's maximum context length is 8192 tokens", code=400), "too_long"),
        (Fault(413, PAGE), "too_long"),
        (error(400, "Could not finish because max_tokens or model output limit was reached."), "length"),
        (error(400, code="content_filter", param="prompt"), "refused"),
        (error(403, "This model requires moderation. Your input was flagged."), "refused"),
        (error(429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000"), "error"),
        (error(400, "messages: text content blocks must be non-empty"), "error"),
        (error(500, headers={"x-should-retry": "false"}), "error"),
    ],
)
def test_a_fault_of_one_case_is_its_reply(fault, finish):
    assert ask(GPT, fault).finish == finish


@pytest.mark.parametrize("fault", [error(400, "cannot read 'the temperature today'"), Fault(403, PAGE)])
def test_once_the_settings_have_worked_the_case_is_to_blame(fault):
    with ScriptedServer(lambda number, _: PASSING if number == 1 else fault) as server:
        replies = send_each(opened(GPT, base_url=server.openai_url), REQUEST, REQUEST)
    assert [reply.finish for reply in replies] == ["stop", "error"]


@both
def test_a_slow_server_times_out(spec):
    with pytest.raises(TransientError, match="timeout") as raised:
        ask(spec, Answer(delay=60), timeout=0.05)
    assert raised.value.billed


@both
def test_a_refused_connection_costs_nothing(spec):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        backend = opened(spec, base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}")
        with pytest.raises(TransientError, match="cannot connect") as raised:
            send_each(backend, REQUEST)
    assert not raised.value.billed


def test_retry_after_as_a_date_or_as_nonsense():
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retry_after({"retry-after": date}) == pytest.approx(3600, abs=120)
    assert retry_after({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}) == 0
    assert [retry_after({"retry-after": value}) for value in ("soon", "nan", "inf")] == [None] * 3


@both
def test_broken_text_goes_out_and_comes_back_storable(spec):
    assert ask(spec, "a\ud83d b\0 😀", Request("half \ud83d")).text == "a? b? 😀"


@both
def test_hundreds_of_calls_can_be_in_flight(spec):
    calls, all_in = 300, asyncio.Event()

    async def script(number, body):
        if number == calls:
            all_in.set()
        await all_in.wait()
        return PASSING

    async def run(backend):
        await backend.start()
        await asyncio.gather(*(backend.send(REQUEST) for _ in range(calls)))
        await backend.close()

    with ScriptedServer(script) as server:
        asyncio.run(run(opened(spec, base_url=url_for(spec, server), timeout=60)))
    assert server.peak_concurrency == calls
