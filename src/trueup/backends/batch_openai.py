"""OpenAI's batches: a file of requests goes up, and a file of answers and one of errors come back."""

from collections.abc import Sequence
from typing import Any

from trueup.backends.base import FatalError, TransientError
from trueup.backends.batch_api import BatchApi, Ending, OverfullError, cancelled
from trueup.backends.http import encoded
from trueup.backends.http_faults import read_fault
from trueup.domain.exchange import Request

_ENDPOINT = "/v1/chat/completions"
_ENDED = ("completed", "expired", "cancelled", "failed")
_NEVER_RUN = ("batch_expired", "batch_cancelled")


class OpenAIBatches(BatchApi):
    most_lines = 50_000
    most_bytes = 199_000_000

    def line(self, name: str, request: Request) -> bytes:
        return encoded({"custom_id": name, "method": "POST", "url": _ENDPOINT, "body": self.backend.body(request)})

    async def submit(self, tag: str, lines: Sequence[bytes]) -> str:
        client, upload = self.backend.client, (f"trueup-{tag}.jsonl", b"\n".join([*lines, b""]))
        try:
            file = self.field_of(await self.asked(client.files.create(file=upload, purpose="batch"), bulky=True), "id")
        except TransientError as error:
            error.billed = False  # A file alone starts nothing.
            raise
        options = {"endpoint": _ENDPOINT, "completion_window": "24h", "metadata": {"trueup": tag}}
        return str(self.field_of(await self.asked(client.batches.create(input_file_id=file, **options)), "id"))

    async def find(self, tag: str, size: int, since: float) -> str | bool:
        async def search() -> str | bool:
            async for batch in self.backend.client.batches.list(limit=100):
                if (batch.metadata or {}).get("trueup") == tag:
                    return str(batch.id)
                if batch.created_at < since:
                    break
            return False

        return await self.asked(search())

    async def ending(self, batch: str) -> Ending | None:
        client = self.backend.client
        state = await self.asked(client.batches.retrieve(batch))
        if self.field_of(state, "status") not in _ENDED:
            return None
        ending = Ending()
        for file in filter(None, (state.output_file_id, state.error_file_id)):
            for row in self.rows((await self.asked(client.files.content(file), bulky=True)).content):
                response, error = row.get("response") or {}, row.get("error") or {}
                if (status := response.get("status_code")) == 200:
                    ending.outcomes[row["custom_id"]] = self.backend.outcome(response.get("body"))
                elif error.get("code") not in _NEVER_RUN:
                    ending.outcomes[row["custom_id"]] = read_fault(status or 500, response.get("body") or error)
        if state.status == "cancelled":
            ending.rest = cancelled(batch)
        elif state.status == "failed":
            ending.rest = self._refusal(batch, state.errors.data if state.errors else None)
        return ending

    def _refusal(self, batch: str, errors: Sequence[Any] | None) -> FatalError:
        code, message = (errors[0].code, errors[0].message) if errors else (None, "no reason was given")
        told = f"the batch {batch} failed: {self.backend.endpoint.error_without_secrets(str(message))}"
        return OverfullError(told) if code in ("token_limit_exceeded", "request_limit_exceeded") else FatalError(told)
