"""What passes between a plan and a backend."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

Style = Literal["chat", "question", "case", "replay"]
"""What a backend takes: a chat prompt, one short question, a case as JSON, or the key of a recording."""

RECORDED = "recorded verdict: "
"""Starts a replayed reply that is a verdict and its reason as a JSON list, not the judge's own words."""

Finish = Literal["stop", "length", "refused", "too_long", "error"]
"""How a reply ended. Only `stop` can hold a verdict. An `error` or `too_long` is never reused."""


@dataclass(frozen=True, slots=True)
class Request:
    user: str
    system: str = ""
    """The part that is the same for every case, so that providers can cache it."""
    schema: Mapping[str, Any] | None = None
    """The JSON schema of the reply, for a chat backend's structured output."""
    choices: tuple[str, ...] = ()
    """For a question backend, which replies with a JSON object from each choice to its probability."""
    earlier: tuple[tuple[str, str], ...] = ()
    """The role and text of each message between `system` and `user`, in a team's own prompt."""

    @property
    def turns(self) -> list[dict[str, str]]:
        """Every message but the system's."""
        return [{"role": role, "content": text} for role, text in (*self.earlier, ("user", self.user))]

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, *self.turns] if self.system else self.turns

    @property
    def identity(self) -> tuple[object, ...]:
        """What is hashed into stored keys. It grows only for a request that has `earlier` messages."""
        asked = self.system, self.user, self.schema, self.choices
        return (*asked, self.earlier) if self.earlier else asked

    def as_one_text(self) -> str:
        return "\n\n".join(message["content"] for message in self.messages)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    """What the backend said or, when it did not finish, what it said about that."""
    finish: Finish = "stop"
    model: str | None = None
    """The model that really answered, as the provider names it."""
    input_tokens: int | None = None
    """The whole prompt, cached tokens included."""
    cached_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    """None when the price is unknown."""


def total_usd(prices: Sequence[float | None]) -> float | None:
    """Unknown if any part is."""
    known = [price for price in prices if price is not None]
    return sum(known) if len(known) == len(prices) else None


@dataclass(frozen=True, slots=True)
class Draw:
    """Which of several answers to one request is meant. A draw that the ledger holds is not asked again."""

    trial: int = 1
    series: str = ""
    """Names a set of trials that must share no reply with any other: a fresh run, one arm of a comparison."""


FIRST_DRAW = Draw()


@dataclass(frozen=True, slots=True)
class Call:
    backend: str
    """The backend's fingerprint."""
    case: str
    request: Request
    draw: Draw = FIRST_DRAW
    stage: str | None = None
    """Says where the money went. It does not make the call a different one."""


class Round(list[Call]):
    """Calls that a plan needs now, with those that it may `perhaps` need after their replies."""

    def __init__(self, calls: Iterable[Call], perhaps: Sequence[Call]) -> None:
        super().__init__(calls)
        self.perhaps = perhaps


_Outcome = TypeVar("_Outcome")

Plan: TypeAlias = Generator[Sequence[Call], Sequence[Reply], _Outcome]
"""Yields the calls that it needs next, is sent their replies in order, and returns its outcome."""


def foreseen(plan: Plan[Any]) -> list[Call]:
    """Every call of a plan that can be known without a reply. The plan is used up."""
    calls = next(plan, ())
    return [*calls, *(calls.perhaps if isinstance(calls, Round) else ())]


@dataclass(frozen=True, slots=True)
class Progress:
    done: int
    total: int
    """The judgments asked for so far. A run that may stop early adds more as it goes."""
    usd: float | None
