"""The wire, against a real llama.cpp server. The model is too small for its verdicts to matter."""

import json

import pytest
from support.asking import REQUEST, opened, send_each
from support.llama_server import SMALL_MODEL, llama_server

from trueup.domain.exchange import Request


@pytest.fixture(scope="module")
def address():
    with llama_server() as address:
        yield address


def ask(address, provider, request, **settings):
    url = f"{address}/v1" if provider == "openai" else address
    return send_each(opened(f"{provider}:small", base_url=url, temperature=0, **settings), request)[0]


def test_the_schema_shapes_the_reply(address):
    reply = ask(address, "openai", REQUEST, max_tokens=40)
    assert reply.finish == "stop"
    assert json.loads(reply.text) in ({"verdict": "pass"}, {"verdict": "fail"})
    assert (reply.model, reply.usd) == (SMALL_MODEL, None)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
class TestBothFormats:
    def test_an_answer_comes_back_with_its_tokens(self, address, provider):
        request = Request("What is the capital of France?", "Be brief.")
        first, again = (ask(address, provider, request, max_tokens=40, price={"input": 1}) for _ in range(2))
        assert (first.finish, "Paris" in first.text) == ("stop", True)
        assert 15 < first.input_tokens == again.input_tokens < 40
        assert again.cached_tokens > 0
        assert again.usd == pytest.approx(again.input_tokens / 1e6)

    def test_the_reply_is_capped(self, address, provider):
        reply = ask(address, provider, Request("Tell a long story.", "Be long."), max_tokens=3)
        assert (reply.finish, reply.output_tokens) == ("length", 3)

    def test_a_prompt_beyond_the_context_is_too_long(self, address, provider):
        assert ask(address, provider, Request("many words " * 600), max_tokens=3).finish == "too_long"
