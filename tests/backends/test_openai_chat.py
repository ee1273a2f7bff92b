import pytest
from support.asking import GPT, REQUEST, SCHEMA, ask, exchange, opened, send_each
from support.scripted_server import PASSING, Answer, Fault, ScriptedServer

from trueup.backends.base import FatalError, TransientError
from trueup.domain.exchange import Reply, Request


def completion(message=None, finish="stop", usage=None, **choice):
    choice |= {"message": message or {"content": PASSING}, "finish_reason": finish}
    return Fault(200, {"model": "gpt-4o", "choices": [choice], "usage": usage})


def test_the_body_that_openai_gets():
    assert opened(GPT, base_url="https://api.openai.com/v1").body(REQUEST) == {
        "model": "gpt-4o",
        "messages": [
            {"role": "system", "content": REQUEST.system},
            {"role": "user", "content": REQUEST.user},
        ],
        "max_completion_tokens": 4096,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": SCHEMA, "strict": True},
        },
    }


def test_a_raw_prompt_goes_alone_with_the_settings():
    _, received = exchange(GPT, PASSING, Request("née 北京"), temperature=0, reasoning_effort="low", max_tokens=9)
    assert received.path == "/v1/chat/completions"
    assert received.headers["content-type"] == "application/json"
    assert received.body == {
        "model": "gpt-4o",
        "messages": [{"role": "user", "content": "née 北京"}],
        "max_completion_tokens": 9,
        "max_tokens": 9,
        "temperature": 0,
        "reasoning_effort": "low",
    }


@pytest.mark.parametrize(
    ("objection", "kept"),
    [
        (
            "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "max_completion_tokens",
        ),
        ([{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}], "max_tokens"),
    ],
)
def test_a_server_that_objects_to_one_cap_gets_the_other(objection, kept):
    def caps(body):
        return [name for name in body if name.startswith("max_")]

    def script(number, body):
        return PASSING if caps(body) == [kept] else Fault(400, {"detail": objection})

    with ScriptedServer(script) as server:
        replies = send_each(opened(GPT, base_url=server.openai_url), REQUEST, REQUEST)
    assert [reply.text for reply in replies] == [PASSING, PASSING]
    assert [caps(received.body) for received in server.requests[1:]] == [[kept], [kept]]


@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        ("stop", "stop"),
        ("length", "length"),
        ("content_filter", "refused"),
        ("tool_calls", "error"),
        ("something_new", "error"),
        (None, "error"),
    ],
)
def test_finish_reasons(reason, finish):
    assert ask(GPT, completion(finish=reason)).finish == finish


def test_a_refusal_is_not_an_answer():
    assert ask(GPT, completion({"content": None, "refusal": "No."})) == Reply("No.", "refused", "gpt-4o")


def test_thoughts_are_left_out():
    parts = [{"type": "thinking", "thinking": "fail?"}, {"type": "text", "text": PASSING}]
    assert ask(GPT, completion({"content": parts, "reasoning": "fail?"})).text == PASSING


def test_an_answer_stands_when_the_filter_did_not_run():
    results = {"error": {"code": "content_filter_error"}}
    assert ask(GPT, completion(content_filter_results=results)).finish == "stop"


@pytest.mark.parametrize("step", [completion(finish="error"), completion(error={"code": 502, "message": "x"})])
def test_a_failure_part_of_the_way_is_retried(step):
    with pytest.raises(TransientError) as raised:
        ask(GPT, step)
    assert raised.value.billed


def test_cached_tokens_are_part_of_the_prompt():
    usage = {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 600}}
    reply = ask(GPT, completion(usage=usage))
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (1000, 600, 50)
    assert reply.usd == pytest.approx((400 * 2.5 + 600 * 1.25 + 50 * 10) / 1e6)


def test_thinking_that_only_the_total_holds_is_counted():
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 510}
    assert ask(GPT, completion(usage=usage)).output_tokens == 410


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": 0, "completion_tokens": 0}, {"prompt_tokens": "?"}])
def test_without_usage_the_cost_is_unknown(usage):
    assert ask(GPT, completion(usage=usage)) == Reply(PASSING, "stop", "gpt-4o")


@pytest.mark.parametrize(
    ("text", "reported", "finish"),
    [
        ("The parcel arrived late and damaged. " * 2000, 4096, "too_long"),
        ("The parcel arrived late and damaged. " * 2000, 2050, "too_long"),
        ("The parcel arrived late and damaged. " * 620, 4096, "too_long"),
        ("包裹到得很晚而且损坏了。" * 2000, 4000, "too_long"),
        ("The parcel arrived late and damaged. " * 2000, 14000, "stop"),
        ("internationalization " * 2000, 2010, "stop"),
        ("ग्राहक को पार्सल देरी से मिला " * 500, 3500, "stop"),
        (("-" * 80 + "\n" + " " * 80) * 500, 1500, "stop"),
    ],
    ids=["window", "half", "barely", "chinese", "whole", "long words", "hindi", "rules and spaces"],
)
def test_a_silently_cut_prompt_gives_no_verdict(text, reported, finish):
    reply = ask(GPT, Answer(input_tokens=reported), Request(text))
    assert (reply.finish, reply.input_tokens) == (finish, reported)


def test_a_cap_that_fills_the_context_stops_the_run():
    message = "'max_tokens' is too large: 4096. This model's maximum context length is 4096 tokens"
    with pytest.raises(FatalError, match="max_tokens well below 4096"):
        ask(GPT, Fault(400, {"message": message}))


def test_a_server_that_wants_a_lower_cap_is_never_left_without_one():
    def script(number, body):
        return Fault(400, {"message": "max_tokens must be at most 2048"}) if "max_tokens" in body else PASSING

    with ScriptedServer(script) as server, pytest.raises(FatalError, match="judge's max_tokens"):
        send_each(opened(GPT, base_url=server.openai_url), REQUEST)
