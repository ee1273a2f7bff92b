import pytest
from support.asking import CLAUDE, REQUEST, SCHEMA, ask, exchange
from support.scripted_server import PASSING, Answer, Fault

from trueup.domain.exchange import Request


def message(**fields):
    body = {"model": "claude-sonnet-4-6", "content": [{"type": "text", "text": PASSING}]}
    return Fault(200, body | {"stop_reason": "end_turn"} | fields)


def test_the_prefix_is_marked_for_the_cache_and_the_reply_is_structured():
    _, received = exchange(CLAUDE, PASSING, reasoning_effort="low")
    assert received.path == "/v1/messages"
    assert received.headers["content-type"] == "application/json"
    assert received.body == {
        "model": "claude-sonnet-4-6",
        "max_tokens": 4096,
        "system": [{"type": "text", "text": REQUEST.system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": REQUEST.user}],
        "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}, "effort": "low"},
    }


def test_a_raw_prompt_goes_alone():
    _, received = exchange(CLAUDE, PASSING, Request("Grade this."))
    assert set(received.body) == {"model", "max_tokens", "messages"}
    assert received.headers["anthropic-version"] > "2023-06-01"


def test_a_temperature_goes_under_the_version_that_takes_it():
    _, received = exchange(CLAUDE, PASSING, temperature=0)
    assert (received.body["temperature"], received.headers["anthropic-version"]) == (0, "2023-06-01")


@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        ("end_turn", "stop"),
        ("max_tokens", "length"),
        ("model_context_window_exceeded", "too_long"),
        ("refusal", "refused"),
        ("schema_enforcement_failed", "error"),
        ("pause_turn", "error"),
        ("something_new", "error"),
    ],
)
def test_stop_reasons(reason, finish):
    reply = ask(CLAUDE, Answer(finish=reason))
    assert reply.finish == finish
    assert reply.usd > 0


def test_a_refusal_names_its_category():
    step = message(content=[], stop_reason="refusal", stop_details={"category": "reasoning_extraction"})
    assert ask(CLAUDE, step).text == "(reasoning_extraction)"


def test_thinking_blocks_are_left_out():
    content = [{"type": "thinking", "thinking": "fail?"}, {"type": "text", "text": PASSING}]
    assert ask(CLAUDE, message(content=content)).text == PASSING


def test_the_three_prompt_counts_add_up():
    usage = {"input_tokens": 100, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 500}
    reply = ask(CLAUDE, message(usage=usage | {"output_tokens": 40}))
    assert (reply.input_tokens, reply.cached_tokens, reply.output_tokens) == (2600, 2000, 40)
    assert reply.usd == pytest.approx((100 * 3 + 2000 * 0.3 + 500 * 3.75 + 40 * 15) / 1e6)
