"""What the providers' batch APIs share: many requests sent at once, and answered within a day at half the price."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from trueup.backends.base import FatalError, TransientError
from trueup.backends.hosted.faults import Fault, decoded, settle
from trueup.backends.hosted.http import Answer, Completion, HttpBackend
from trueup.domain.exchange import Reply, Request

SHARE_OF_PRICE = 0.5
_TRANSFER_SECONDS = 3600


class OverfullError(FatalError):
    """The provider would take a smaller batch, or this one once others have ended."""


class NotFoundError(FatalError):
    """The provider knows no such batch or, asked to make one, no such API."""


@dataclass
class Ending:
    """What a batch brought. Outcomes are under the names of their lines."""

    outcomes: dict[str, Completion | Fault] = field(default_factory=dict)
    rest: Exception = field(default_factory=lambda: TransientError("the batch ended before it came to this call"))
    """Why the other lines have none. They were not charged for."""


class BatchApi(ABC):
    """Every method makes one attempt, and raises `TransientError` or `FatalError`."""

    most_lines: ClassVar[int]
    most_bytes: ClassVar[int]

    def __init__(self, backend: HttpBackend) -> None:
        self.backend = backend

    @abstractmethod
    def line(self, name: str, request: Request) -> bytes:
        """One request of a batch. Its name must start with the batch's tag."""

    @abstractmethod
    async def submit(self, tag: str, lines: Sequence[bytes]) -> str:
        """The provider's id for the batch. After an error that is `billed`, the batch may exist all the same."""

    @abstractmethod
    async def find(self, tag: str, size: int, since: float) -> str | bool:
        """The id of a batch whose submission went unrecorded. Else, whether it may yet turn out to exist."""

    @abstractmethod
    async def ending(self, batch: str) -> Ending | None:
        """None while the batch is under way."""

    def most_usd(self, request: Request) -> float | None:
        return discounted(self.backend.most_usd(request))

    def likely_usd(self, request: Request) -> float | None:
        return discounted(self.backend.likely_usd(request))

    def replies(self, ending: Ending, requests: Mapping[str, Request]) -> dict[str, Reply | Exception]:
        found: dict[str, Reply | Exception] = {}
        # Completions go first: once one has proved the judge's settings, a fault points to its own case.
        for name, outcome in sorted(ending.outcomes.items(), key=lambda its: isinstance(its[1], Fault)):
            if isinstance(outcome, Completion):
                outcome = replace(outcome, service_tier=None)  # The discount must not be taken twice.
            try:
                reply = self.backend.reply(requests.get(name) or Request(""), outcome)
                found[name] = replace(reply, usd=discounted(reply.usd))
            except (TransientError, FatalError) as error:
                found[name] = error
        return found

    async def asked(self, asking: Awaitable[Answer], *, bulky: bool = False) -> Answer:
        backend = self.backend
        answer = await backend.attempt(asking, max(backend.judge.timeout, _TRANSFER_SECONDS if bulky else 0))
        if not isinstance(answer, Fault):
            return answer
        if answer.status in (404, 405, 501):
            raise NotFoundError(f"{backend.endpoint.url} answered {answer.status}")
        told = settle(answer, backend.endpoint, backend.judge, proven=True).text
        raise OverfullError(told) if answer.status == 413 else FatalError(told)

    def field_of(self, answer: object, name: str) -> Any:
        """The SDKs pass on whatever came with a 200, such as a proxy's page."""
        if (value := getattr(answer, name, None)) is None:
            raise TransientError(f"{self.backend.endpoint.url} gave an answer with no {name}", billed=True)
        return value

    def rows(self, content: bytes) -> Iterator[dict[str, Any]]:
        for row in map(decoded, filter(bytes.strip, content.split(b"\n"))):
            if not isinstance(row, dict) or not isinstance(row.get("custom_id"), str):
                raise TransientError(f"the batch's results came damaged from {self.backend.endpoint.url}")
            yield row


def discounted(usd: float | None) -> float | None:
    return None if usd is None else usd * SHARE_OF_PRICE


def cancelled(batch: str) -> FatalError:
    return FatalError(f"the batch {batch} was cancelled at the provider")
