"""Anthropic's message batches."""

from collections.abc import Sequence
from typing import Any

from trueup.backends.batch_api import BatchApi, Ending, cancelled
from trueup.backends.http import HttpBackend, encoded
from trueup.backends.http_faults import read_fault
from trueup.domain.exchange import Request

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
