"""How many calls may be in flight to one backend: halved when it pushes back, regained step by step."""

import asyncio
import time
from collections import deque

_SECONDS_BETWEEN_FIRST_CALLS = 0.001


class Throttle:
    def __init__(self, most: int, lead_call: bool) -> None:
        self.most = most
        self._limit = 1.0 if lead_call else float(most)
        self._leading = lead_call
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._resume_at = 0.0
        self._halved_at = 0.0
        self._to_stagger = most if lead_call else 0
        self._staggered_until = 0.0

    @property
    def places(self) -> int:
        return int(self._limit)

    async def enter(self) -> float:
        """Returns the time of entry, for `pushed_back`."""
        while True:
            if (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self._in_flight < self.places:
                self._in_flight += 1
                return time.monotonic()
            else:
                turn = asyncio.get_running_loop().create_future()
                self._waiting.append(turn)
                await turn

    async def stagger(self) -> None:
        """Spaces out a provider's first calls. Sent together they return together, and all wait while each is read."""
        if self._to_stagger:
            self._to_stagger -= 1
            moment = time.monotonic()
            self._staggered_until = max(moment, self._staggered_until + _SECONDS_BETWEEN_FIRST_CALLS)
            await asyncio.sleep(self._staggered_until - moment)

    def leave(self) -> None:
        self._in_flight -= 1
        for _ in range(min(len(self._waiting), self.places - self._in_flight)):
            if not (turn := self._waiting.popleft()).done():
                turn.set_result(None)

    def answered(self) -> None:
        self._limit = min(self.most, self._limit + 1 / self._limit)
        self.fan_out()

    def fan_out(self) -> None:
        """Ends the wait for a lead call."""
        if self._leading:
            self._limit, self._leading = self.most, False

    def pushed_back(self, entered: float, pause: float) -> None:
        moment = time.monotonic()
        # Calls sent before the last halving were refused for the old rate, which is already mended.
        if entered >= self._halved_at:
            self._limit, self._halved_at = max(1.0, self._limit / 2), moment
        self._resume_at = max(self._resume_at, moment + pause)
