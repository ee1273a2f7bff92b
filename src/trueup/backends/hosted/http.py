"""What the OpenAI and Anthropic backends share: one attempt through the SDK, read and priced here."""

import asyncio
import json
import os
import ssl
from abc import abstractmethod
from collections.abc import Awaitable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, TypeVar

from trueup.backends.base import Backend, FatalError, TransientError
from trueup.backends.hosted.endpoint import Endpoint, Provider
from trueup.backends.hosted.faults import Fault, decoded, read_fault, settle
from trueup.backends.prices import Prices
from trueup.backends.tokens import Usage, likely_usage, most_usage, was_truncated
from trueup.domain.digest import digest
from trueup.domain.exchange import Finish, Reply, Request
from trueup.domain.settings import JudgeSettings

Answer = TypeVar("Answer")

_CONNECT_SECONDS = 10
# Given no key, the SDKs refuse to start or go looking for other credentials.
_NO_KEY = "no-key"
_SECRET = ("key", "token", "secret", "auth", "authorization")
_ACCOUNT_HEADERS = ("OpenAI-Organization", "OpenAI-Project")


@dataclass(frozen=True, slots=True)
class Completion:
    """A response body, in terms that both providers share."""

    text: str
    finish: Finish
    usage: Usage | None
    model: object = None
    service_tier: object = None


class HttpBackend(Backend):
    provider: Provider
    sdk: ClassVar[str]
    path: ClassVar[str]
    lead_call = True
    takes_turns = True

    def __init__(self, judge: JudgeSettings) -> None:
        self.judge = judge
        self.model = judge.target
        self.endpoint = Endpoint(self.provider, judge)
        self.prices = Prices(self.model, self.endpoint.url, judge.price)
        self.fingerprint = digest(
            self.provider.name,
            self.model,
            self.endpoint.url,
            self.endpoint.public_query,
            judge.max_tokens,
            None if judge.temperature is None else float(judge.temperature),
            judge.reasoning_effort,
        )
        self.client: Any = None
        self._proven = False

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]:
        """The JSON to post."""

    @abstractmethod
    def read(self, body: Any) -> Completion | Fault:
        """A body of the wrong shape may raise `LookupError`, `TypeError` or `AttributeError`."""

    @abstractmethod
    def make_client(self, **options: Any) -> Any:
        """The SDK's asynchronous client, given the options that all of them take."""

    async def start(self) -> None:
        if self.client is not None:
            return
        key = self.endpoint.read_key()
        self._sdk = sdk = import_module(self.sdk)
        # The pool holds 1,000 connections. A redirect would take the cases to an address nobody chose.
        http_client = sdk.DefaultAioHttpClient(follow_redirects=False)
        http_client.event_hooks["response"].append(self._limit)
        self.client = self.make_client(
            api_key=key or (None if self.endpoint.login else _NO_KEY),
            base_url=self.endpoint.url,
            default_headers=self._headers(key),
            default_query=self.endpoint.query,
            max_retries=0,
            timeout=sdk.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=http_client,
        )

    async def _limit(self, response: Any) -> None:
        from trueup.backends.hosted.size_limit import Limited

        if response.request.method == "POST":  # A batch's results, which are fetched, may be of any size.
            response.stream = Limited(response.stream)

    def _headers(self, key: str | None) -> dict[str, Any]:
        """The SDKs add headers from the environment, such as a gateway's key, whichever server they call."""
        lines = os.environ.get(f"{self.sdk.upper()}_CUSTOM_HEADERS", "").split("\n")
        ambient = {name.strip(): value.strip() for name, colon, value in (s.partition(":") for s in lines) if colon}
        self.endpoint.hide(
            value.rpartition(" ")[2] for name, value in ambient.items() if name.lower().endswith(_SECRET)
        )
        if self.endpoint.trusted:
            return self.endpoint.headers
        own = {"authorization": f"Bearer {key or _NO_KEY}", "api-key": key}
        withheld = {name: own.get(name.lower()) or self._sdk.omit for name in (*ambient, *_ACCOUNT_HEADERS)}
        return withheld | self.endpoint.headers

    async def close(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            await client.close()

    async def send(self, request: Request) -> Reply:
        return self.reply(request, await self.exchange(request))

    async def exchange(self, request: Request) -> Completion | Fault:
        answer = await self.attempt(self.post(encoded(self.body(request))), self.judge.timeout)
        return answer if isinstance(answer, Fault) else self.outcome(decoded(answer))

    async def post(self, content: bytes) -> bytes | Fault:
        answer: bytes = await self.client.post(self.path, cast_to=bytes, content=content)
        return answer

    async def attempt(self, asking: Awaitable[Answer], seconds: float) -> Answer | Fault:
        """Any call of the SDK's."""
        import aiohttp
        import httpx2

        try:
            # The SDK's own timeout is for each read, which a server that trickles bytes never meets.
            async with asyncio.timeout(seconds):
                return await asking
        except self._sdk.APIStatusError as error:
            return _fault_in(error.response)
        except TimeoutError:
            late = f"{self.endpoint.url} gave no answer within the judge's timeout of {seconds:g} s"
            raise TransientError(late, billed=True) from None
        except (self._sdk.APIConnectionError, httpx2.RequestError, aiohttp.ClientError, OSError) as error:
            raise self._connection_failure(error) from None

    def outcome(self, body: Any) -> Completion | Fault:
        """What the body of a 200 holds."""
        try:
            return read_fault(200, body) if body.get("error") else self.read(body)
        except (LookupError, TypeError, AttributeError):
            if isinstance(body, str):
                return read_fault(200, body)
            return Fault(502, f"the body is not in {self.provider.name}'s format", in_success=True)

    def reply(self, request: Request, outcome: Completion | Fault) -> Reply:
        if isinstance(outcome, Fault):
            settled = settle(outcome, self.endpoint, self.judge, proven=self._proven)
            # A request that was turned away is not charged for.
            return Reply(self._storable(settled.text), settled.finish, usd=None if outcome.in_success else 0.0)
        self._proven = True
        text, finish, usage = self._storable(outcome.text), outcome.finish, outcome.usage
        model = self._storable(outcome.model) if isinstance(outcome.model, str) and outcome.model else None
        if usage is None:
            return Reply(text, finish, model)
        if not self.endpoint.official and was_truncated(request, usage.input):
            finish = "too_long"
            text = f"the server cut the prompt to {usage.input:,} tokens: give it a longer context"
        tier = outcome.service_tier if isinstance(outcome.service_tier, str) else None
        usd = self.prices.usd(usage, self.billed_model(model), tier)
        return Reply(text, finish, model, usage.input, usage.cached, usage.output, usd)

    def billed_model(self, answering: str | None) -> str | None:
        return answering

    def heed(self, reply: Reply) -> None:
        self.prices.usd(Usage(0, 0), self.billed_model(reply.model))

    def most_usd(self, request: Request) -> float | None:
        return self.prices.most_usd(most_usage(request, self.judge))

    def likely_usd(self, request: Request) -> float | None:
        return self.prices.usd(likely_usage(request, self.judge))

    def _storable(self, text: str) -> str:
        """No database takes a lone surrogate, and PostgreSQL takes no NUL."""
        text = self.endpoint.reply_without_secrets(text)
        return text.encode(errors="replace").decode().replace("\0", "?")

    def _connection_failure(self, error: BaseException) -> Exception:
        import aiohttp

        causes = list(_causes(error))
        url, why = self.endpoint.url, self.endpoint.error_without_secrets(str(causes[-1]))
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
            return FatalError(f"{url} is not trusted: {why}\nName its authority's file in SSL_CERT_FILE.")
        if any(isinstance(c, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError) for c in causes):
            return TransientError(f"cannot connect to {url}: {why}")
        return TransientError(f"the connection to {url} broke: {why}", billed=True)


def encoded(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def finished(text: str, reason: object, known: dict[str, Finish]) -> tuple[str, Finish]:
    """Providers add stop reasons, and an unknown one must not pass for a finished answer."""
    if finish := known.get(str(reason).lower()):
        return text, finish
    return f"the reply ended with {reason!r}: {text}", "error"


def text_of(content: Any) -> str:
    """The answer in a message's content, without its thinking blocks."""
    if isinstance(content, str):
        return content
    return "".join(block["text"] for block in content or () if block.get("type") == "text")


def _fault_in(response: Any) -> Fault:
    return read_fault(response.status_code, decoded(response.content), response.headers)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
