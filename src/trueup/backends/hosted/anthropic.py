"""Anthropic's messages, one at a time or in batches."""

from collections.abc import Sequence
from typing import Any

from trueup.backends.base import Backend, BackendOptions
from trueup.backends.hosted.batch import BatchApi, Ending, cancelled
from trueup.backends.hosted.endpoint import Provider
from trueup.backends.hosted.faults import read_fault
from trueup.backends.hosted.http import Completion, HttpBackend, encoded, finished, text_of
from trueup.backends.tokens import Usage, count
from trueup.domain.exchange import Finish, Request

_PATH = "/v1/messages/batches"
# A result names the type of its error, where an ordinary call would have had a status.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}
_COUNTS = ("processing", "succeeded", "errored", "canceled", "expired")


class AnthropicBatches(BatchApi):
    most_lines = 100_000
    most_bytes = 255_000_000

    def __init__(self, backend: HttpBackend) -> None:
        super().__init__(backend)
        self._first_names: dict[str, str] = {}

    def line(self, name: str, request: Request) -> bytes:
        return encoded({"custom_id": name, "params": self.backend.body(request)})

    async def submit(self, tag: str, lines: Sequence[bytes]) -> str:
        from anthropic.types.messages import MessageBatch

        content = b'{"requests":[' + b",".join(lines) + b"]}"
        made = await self.asked(self.backend.client.post(_PATH, cast_to=MessageBatch, content=content), bulky=True)
        return str(self.field_of(made, "id"))

    async def find(self, tag: str, size: int, since: float) -> str | bool:
        """These batches carry no label. One of the right size is known for ours only when it ends, by its lines."""
        unsure = False
        for state in await self.asked(self._of_size(size, since)):
            if state.processing_status != "ended":
                unsure = True
                continue
            if state.id not in self._first_names:
                self._first_names[state.id] = next((row["custom_id"] for row in await self._results(state)), "")
            if self._first_names[state.id].startswith(tag):
                return str(state.id)
        return unsure

    async def ending(self, batch: str) -> Ending | None:
        state = await self.asked(self.backend.client.messages.batches.retrieve(batch))
        if self.field_of(state, "processing_status") != "ended":
            return None
        ending = Ending()
        for row in await self._results(state):
            result = row.get("result") or {}
            if result.get("type") == "succeeded":
                ending.outcomes[row["custom_id"]] = self.backend.outcome(result.get("message"))
            elif result.get("type") == "errored":
                body = result.get("error") or {}
                status = _STATUS_OF_TYPE.get(str((body.get("error") or body).get("type")), 500)
                ending.outcomes[row["custom_id"]] = read_fault(status, body)
            elif result.get("type") == "canceled":
                ending.rest = cancelled(batch)
        return ending

    async def _of_size(self, size: int, since: float) -> list[Any]:
        found = []
        async for state in self.backend.client.messages.batches.list(limit=100):
            if state.created_at.timestamp() < since:
                break
            if sum(getattr(state.request_counts, name) for name in _COUNTS) == size:
                found.append(state)
        return found

    async def _results(self, state: Any) -> list[dict[str, Any]]:
        # The key goes with this request, so it follows `results_url` only within the judge's own address.
        own = str(state.results_url).startswith(f"{self.backend.endpoint.url}/")
        address = state.results_url if own else f"{_PATH}/{state.id}/results"
        return list(self.rows(await self.asked(self.backend.client.get(address, cast_to=bytes), bulky=True)))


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


def open_backend(setup: BackendOptions) -> Backend:
    return AnthropicMessages(setup.judge)
