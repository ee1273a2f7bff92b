"""Puts requests to an HTTP judge, for the tests of its backend."""

import asyncio

from support.scripted_server import ScriptedServer

from trueup.backends.base import BackendOptions
from trueup.backends.registry import open_backend
from trueup.domain.exchange import Request
from trueup.domain.settings import JudgeSettings
from trueup.judging.prompts import strict_object

GPT, CLAUDE = "openai:gpt-4o", "anthropic:claude-sonnet-4-6"
SCHEMA = strict_object({"verdict": {"type": "string", "enum": ["pass", "fail"]}})
REQUEST = Request("Is 2 + 2 = 4?", "Grade the sum.", SCHEMA)


def opened(spec, **settings):
    return open_backend(BackendOptions(JudgeSettings(spec=spec, **settings)))


def url_for(spec, server):
    return server.openai_url if spec.startswith("openai") else server.anthropic_url


def send_each(backend, *requests):
    async def run():
        await backend.start()
        try:
            return [await backend.send(request) for request in requests]
        finally:
            await backend.close()

    return asyncio.run(run())


def exchange(spec, step, request=REQUEST, **settings):
    """The reply when the server answers with `step`, and what the server received."""
    with ScriptedServer(lambda number, body: step) as server:
        [reply] = send_each(opened(spec, base_url=url_for(spec, server), **settings), request)
    return reply, server.requests[-1]


def ask(spec, step, request=REQUEST, **settings):
    return exchange(spec, step, request, **settings)[0]
