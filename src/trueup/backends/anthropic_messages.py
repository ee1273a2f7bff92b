"""Anthropic's messages."""

from typing import Any

from trueup.backends.base import Backend, Setup
from trueup.backends.batch_anthropic import AnthropicBatches
from trueup.backends.batch_api import BatchApi
from trueup.backends.endpoint import Provider
from trueup.backends.http import Completion, HttpBackend, finished, text_of
from trueup.backends.tokens import Usage, count
from trueup.domain.exchange import Finish, Request

_FINISHES: dict[str, Finish] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "too_long",
    "refusal": "refused",
}
# The SDK's own API version rejects a temperature on every model. This one takes it on the older models.
_VERSION_WITH_TEMPERATURE = "2023-06-01"


class AnthropicMessages(HttpBackend):
    provider = Provider(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_BASE_URL",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    )
    sdk = "anthropic"
    path = "/v1/messages"

    def make_client(self, **options: Any) -> Any:
        from anthropic import AsyncAnthropic

        if self.judge.temperature is not None:
            version = {"anthropic-version": _VERSION_WITH_TEMPERATURE}
            options["default_headers"] = options["default_headers"] | version
        return AsyncAnthropic(**options, open_telemetry=False)

    def batches(self) -> BatchApi | None:
        return AnthropicBatches(self)

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.model,
            "max_tokens": self.judge.max_tokens,
            "messages": request.turns,
        }
        if request.system:
            body["system"] = [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}]
        output: dict[str, Any] = {}
        if request.schema:
            output["format"] = {"type": "json_schema", "schema": dict(request.schema)}
        if self.judge.reasoning_effort:
            output["effort"] = self.judge.reasoning_effort
        if output:
            body["output_config"] = output
        if self.judge.temperature is not None:
            body["temperature"] = self.judge.temperature
        return body

    def read(self, body: Any) -> Completion:
        text, finish = finished(text_of(body["content"]), body.get("stop_reason"), _FINISHES)
        if finish == "refused" and (category := (body.get("stop_details") or {}).get("category")):
            text = f"({category}) {text}".strip()
        return Completion(text, finish, _usage(body.get("usage")), body.get("model"))


def _usage(usage: Any) -> Usage | None:
    if not isinstance(usage, dict):
        return None
    cached = count(usage.get("cache_read_input_tokens"))
    written = count(usage.get("cache_creation_input_tokens"))
    # Unlike OpenAI's, these three counts do not overlap.
    prompt = count(usage.get("input_tokens")) + cached + written
    return Usage(prompt, count(usage.get("output_tokens")), cached, written) if prompt else None


def open_backend(setup: Setup) -> Backend:
    return AnthropicMessages(setup.judge)
