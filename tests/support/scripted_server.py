"""A loopback server that answers as OpenAI or Anthropic would, or fails as a script tells it to.

def script(number, body):
    return Fault(429, headers={"retry-after": "0"}) if number == 1 else '{"verdict": "pass"}'

with ScriptedServer(script) as server:
    JudgeSettings(spec="openai:gpt-4o", base_url=server.openai_url)
"""

import asyncio
import json
import threading
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

PASSING = '{"reason": "It does what was asked.", "verdict": "pass"}'


@dataclass
class Answer:
    """A completion, in the wire format of the path that was asked."""

    text: str = PASSING
    finish: str | None = None
    """In the provider's own words. By default, its normal end."""
    model: str | None = None
    input_tokens: int | None = None
    """By default, a quarter of the prompt's characters."""
    output_tokens: int = 20
    delay: float = 0


@dataclass
class Fault:
    """Any response at all. A body that is not text or bytes is sent as JSON."""

    status: int = 500
    body: Any = field(default_factory=lambda: {"error": {"message": "scripted fault"}})
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drop: bool = False
    """Close the connection instead of answering."""


@dataclass
class Received:
    path: str
    query: dict
    headers: dict
    """With lower-case names."""
    body: dict


def user_text(body):
    return body["messages"][-1]["content"]


class ScriptedServer:
    """`script(number, body)` counts from 1 and returns a reply's text, an `Answer` or a `Fault`.

    It may be a coroutine function. It runs on the server's own loop, so it must not block.
    """

    def __init__(self, script=lambda number, body: PASSING):
        self.script = script
        self.requests = []
        self.in_flight = 0
        self.peak_concurrency = 0
        self._script_errors = []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._script_errors:
            raise self._script_errors[0]

    def add_routes(self, router):
        """For a server that answers more than completions."""

    async def _listen(self):
        app = web.Application(client_max_size=2**28)
        self.add_routes(app.router)
        app.router.add_post("/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.anthropic_url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.openai_url = f"{self.anthropic_url}/v1"

    async def _handle(self, request):
        body = await request.json()
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Received(request.path, dict(request.query), headers, body))
        self.in_flight += 1
        self.peak_concurrency = max(self.peak_concurrency, self.in_flight)
        try:
            step = self.script(len(self.requests), body)
            step = await step if asyncio.iscoroutine(step) else step
            step = Answer(step) if isinstance(step, str) else step
            await asyncio.sleep(step.delay)
        except Exception as error:
            self._script_errors.append(error)
            raise
        finally:
            self.in_flight -= 1
        if isinstance(step, Answer):
            wire = anthropic_body if request.path.endswith(("/messages", "/invoke", ":rawPredict")) else openai_body
            return web.json_response(wire(step, body))
        return self.failure(request, step)

    def failure(self, request, step):
        if step.drop:
            request.transport.abort()
        if isinstance(step.body, str | bytes):
            data = step.body.encode() if isinstance(step.body, str) else step.body
            return web.Response(body=data, status=step.status, headers=step.headers)
        return web.json_response(step.body, status=step.status, headers=step.headers)


def openai_body(answer, asked):
    prompt = _prompt_tokens(answer, asked)
    message = {"role": "assistant", "content": answer.text, "refusal": None}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": answer.model or asked["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": answer.finish or "stop"}],
        "usage": {
            "prompt_tokens": prompt,
            "completion_tokens": answer.output_tokens,
            "total_tokens": prompt + answer.output_tokens,
        },
    }


def anthropic_body(answer, asked):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": answer.model or asked.get("model"),
        "content": [{"type": "text", "text": answer.text}],
        "stop_reason": answer.finish or "end_turn",
        "usage": {"input_tokens": _prompt_tokens(answer, asked), "output_tokens": answer.output_tokens},
    }


def _prompt_tokens(answer, asked):
    if answer.input_tokens is not None:
        return answer.input_tokens
    return len(json.dumps([asked.get("system"), asked["messages"]], ensure_ascii=False)) // 4
