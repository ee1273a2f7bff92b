"""A hard cap on spend: a call's worst case is reserved before it is sent."""

import asyncio
import math

from trueup.domain.errors import InputError


class OutOfBudgetError(Exception):
    pass


def known_price(usd: float | None, judge: str, cap: str) -> float:
    if usd is None:
        raise InputError(
            f"the price of {judge!r} is unknown, so {cap} cannot be kept. Give the judge a `price` in trueup.toml."
        )
    return usd


class Budget:
    def __init__(self, usd: float | None) -> None:
        self.usd = usd
        self._used = 0.0
        """What has been spent, and what calls in flight may still spend."""
        self._in_flight = 0
        self._settled = asyncio.Event()

    @property
    def room(self) -> float:
        return math.inf if self.usd is None else self.usd - self._used

    async def reserve(self, most_usd: float | None, judge: str) -> float:
        """Waits while calls in flight may yet leave room. Returns the amount for `settle`."""
        if self.usd is None:
            return 0.0
        most_usd = known_price(most_usd, judge, "a budget")
        while most_usd and self._used + most_usd > self.usd:
            if not self._in_flight:
                raise OutOfBudgetError(
                    f"the budget of ${self.usd:g} does not cover another call, which may cost up to ${most_usd:.4f}"
                )
            self._settled.clear()
            await self._settled.wait()
        return self.assume(most_usd)

    def assume(self, most_usd: float) -> float:
        """Reserves whether or not there is room, for calls that are already on their way."""
        if self.usd is not None:
            self._used += most_usd
            self._in_flight += 1
        return most_usd

    def settle(self, reserved: float, spent: float | None) -> None:
        """A call whose cost is unknown keeps its worst case."""
        if self.usd is not None:
            self._used += 0.0 if spent is None else spent - reserved
            self._in_flight -= 1
            self._settled.set()
