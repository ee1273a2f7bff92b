"""What every backend offers the runner, and how it says that a call went wrong."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trueup.domain.exchange import Reply, Request, Style
from trueup.domain.settings import JudgeSettings
from trueup.read.options import TableOptions

if TYPE_CHECKING:
    from trueup.backends.hosted.batch import BatchApi


class TransientError(Exception):
    """The call failed in a way that may pass: ask again."""

    def __init__(
        self, message: str, *, retry_after: float | None = None, throttled: bool = False, billed: bool = False
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.throttled = throttled
        """The provider wants fewer calls at once."""
        self.billed = billed
        """The provider may have done the work, so the budget must assume that it charged for it."""


class FatalError(Exception):
    """No call to this backend can work until the user acts: a wrong key, no credit, an unknown model."""


@dataclass(frozen=True)
class BackendOptions:
    """Everything that a backend is opened with."""

    judge: JudgeSettings
    root: Path = Path()
    """The folder that the judge's paths are relative to."""
    options: TableOptions = field(default_factory=TableOptions)
    function: Callable[..., Any] | None = None
    """A `python:` judge that was given as an object, not by name."""


class Backend(ABC):
    """Opening one is cheap: it needs no key or network and imports no SDK until `start`."""

    style: Style = "chat"
    fingerprint: str
    """A hash of everything besides the request that can change a reply."""
    model: str
    """The name from which the judge's family is told."""
    setup: BackendOptions
    """What the registry opened it with, so that another machine can open the same."""
    concurrency: int = 16
    deterministic: bool = False
    """The same request always gets the same reply, so one draw serves for all."""
    takes_turns: bool = False
    """It can be sent a prompt of several messages."""
    lead_call: bool = False
    """The provider caches prompts and may bill another model, so one call may go ahead of the rest."""
    most_trials: int | None = None
    """How many trials the backend can give, where that is limited."""
    case_ids: frozenset[str] | None = None
    """The only cases that the backend can answer, where that is limited."""

    @property
    def metered(self) -> bool:
        """Whether calls are known to cost money."""
        return bool(self.most_usd(Request("")))

    async def start(self) -> None:  # noqa: B027
        """Get ready for the first call. Raises `InputError` when a key or a model is missing."""

    @abstractmethod
    async def send(self, request: Request) -> Reply:
        """Make one attempt. Raises `TransientError` or `FatalError`."""

    @abstractmethod
    def most_usd(self, request: Request) -> float | None:
        """The most that this call can cost, or None when the price is unknown."""

    def likely_usd(self, request: Request) -> float | None:
        return self.most_usd(request)

    def heed(self, reply: Reply) -> None:  # noqa: B027
        """Let `most_usd` learn from a reply that another machine's copy of this backend received."""

    def batches(self) -> "BatchApi | None":
        """The provider's batch API, where it has one."""
        return None

    async def close(self) -> None:  # noqa: B027
        """Release what `start` took."""
