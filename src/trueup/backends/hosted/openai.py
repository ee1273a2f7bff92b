"""OpenAI's chat completions, one at a time or in batches, and the servers that imitate them."""

from collections.abc import Sequence
from typing import Any

from trueup.backends.base import Backend, BackendOptions, FatalError, TransientError
from trueup.backends.hosted.batch import BatchApi, Ending, OverfullError, cancelled
from trueup.backends.hosted.endpoint import Provider
from trueup.backends.hosted.faults import Fault, about_the_case, read_fault
from trueup.backends.hosted.http import Completion, HttpBackend, encoded, finished, text_of
from trueup.backends.tokens import Usage, count
from trueup.domain.exchange import Finish, Request
from trueup.domain.settings import JudgeSettings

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


_FINISHES: dict[str, Finish] = {
    "stop": "stop",
    "eos": "stop",
    "length": "length",
    "content_filter": "refused",
}
_NEW_CAP, _OLD_CAP = "max_completion_tokens", "max_tokens"


class OpenAIChat(HttpBackend):
    provider = Provider("openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",))
    sdk = "openai"
    path = "/chat/completions"

    def __init__(self, judge: JudgeSettings) -> None:
        super().__init__(judge)
        # Some servers silently ignore the new name, so all others get both until they object to one.
        self._caps: tuple[str, ...] = (_NEW_CAP,) if self.endpoint.official else (_NEW_CAP, _OLD_CAP)

    def make_client(self, **options: Any) -> Any:
        from openai import AsyncOpenAI

        return AsyncOpenAI(**options)

    def batches(self) -> BatchApi | None:
        return OpenAIBatches(self)

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.model, "messages": request.messages}
        body |= dict.fromkeys(self._caps, self.judge.max_tokens)
        if request.schema:
            schema = {"name": "reply", "schema": dict(request.schema), "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.judge.temperature is not None:
            body["temperature"] = self.judge.temperature
        if self.judge.reasoning_effort:
            body["reasoning_effort"] = self.judge.reasoning_effort
        return body

    def read(self, body: Any) -> Completion | Fault:
        choice = body["choices"][0]
        reason = choice.get("finish_reason")
        if choice.get("error") or reason == "error":
            return read_fault(200, {"error": choice.get("error") or "the model failed part of the way"})
        message = choice.get("message") or {}
        text, finish = finished(text_of(message.get("content")), reason, _FINISHES)
        if refusal := message.get("refusal"):
            text, finish = str(refusal), "refused"
        return Completion(text, finish, _usage(body.get("usage")), body.get("model"), body.get("service_tier"))

    async def exchange(self, request: Request) -> Completion | Fault:
        sent_both = len(self._caps) == 2
        outcome = await super().exchange(request)
        if sent_both and isinstance(outcome, Fault) and (cap := _cap_to_keep(outcome)):
            self._caps = (cap,)
            return await super().exchange(request)
        return outcome


def _cap_to_keep(fault: Fault) -> str | None:
    if fault.status not in (400, 422) or fault.in_success or about_the_case(fault):
        return None
    # The old name goes only when the server shows that it knows the new one, or it would be left uncapped.
    if _NEW_CAP not in fault.said:
        return None
    return _NEW_CAP if _OLD_CAP in fault.said else _OLD_CAP


def _usage(usage: Any) -> Usage | None:
    if not isinstance(usage, dict) or not (prompt := count(usage.get("prompt_tokens"))):
        return None
    details = usage.get("prompt_tokens_details") or {}
    return Usage(
        input=prompt,
        # Gemini bills thinking as output but may count it only in the total.
        output=max(count(usage.get("completion_tokens")), count(usage.get("total_tokens")) - prompt),
        cached=count(details.get("cached_tokens")),
        written=count(details.get("cache_write_tokens")),
    )


def open_backend(setup: BackendOptions) -> Backend:
    return OpenAIChat(setup.judge)
