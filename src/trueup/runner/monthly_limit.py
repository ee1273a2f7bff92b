"""The workspace's cap on a month's spend, shared by every process that uses the ledger.

A call's worst case is written to the ledger before the call is sent, and removed only after its reply is saved.
So at no moment, a kill included, can money be spent that the ledger does not count.
"""

import asyncio
import secrets
import time
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from trueup.backends.local.batcher import Batcher
from trueup.ledger import spending
from trueup.ledger.database import Ledger, now
from trueup.runner.budget import OutOfBudgetError, known_price

_SECONDS_BETWEEN_READS = 1.0
_SECONDS_BETWEEN_TRIES = 0.1
_ROUNDING = 1e-9

_Answer = Literal["granted", "wait", "refused"]


class _Wish(NamedTuple):
    hold: str
    usd: float


class _Ending(NamedTuple):
    hold: str
    accounted: bool


class MonthlyLimit:
    def __init__(self, ledger: Ledger, run: str) -> None:
        self._ledger, self._run = ledger, run
        self._usd: float | None = None
        self._read_again_at = -float("inf")
        self._open: set[str] = set()
        self._granter: Batcher[_Wish, _Answer] = Batcher(self._grant)
        self._ender: Batcher[_Ending, None] = Batcher(self._end)

    def applies(self) -> bool:
        """The limit is read again now and then, so that a new one also binds a run that is under way."""
        if (moment := time.monotonic()) >= self._read_again_at:
            self._usd, self._read_again_at = spending.monthly_limit(self._ledger), moment + _SECONDS_BETWEEN_READS
        return self._usd is not None

    async def room(self) -> float:
        """What `reserve` would grant at this moment."""
        return await asyncio.to_thread(self._read_room) if self.applies() else float("inf")

    async def reserve(self, most_usd: float | None, judge: str) -> str | None:
        """Waits while calls in flight, in any process, may yet leave room. A free call needs no hold."""
        wish = _Wish(secrets.token_hex(8), known_price(most_usd, judge, "the monthly limit"))
        while wish.usd and self.applies():
            answer = await self._granter.submit(wish)
            if answer == "granted":
                return wish.hold
            if answer == "refused":
                raise OutOfBudgetError(
                    f"the workspace's monthly limit does not cover another call, which may cost up to ${wish.usd:.4f} "
                    "(see trueup spend)"
                )
            await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
        return None

    async def settle(self, hold: str, accounted: bool) -> None:
        """`accounted`: the call cost nothing, or its cost is saved. Otherwise it keeps its worst case."""
        await self._ender.submit(_Ending(hold, accounted))

    async def finish(self) -> None:
        """Once no call is in flight: frees the holds of calls that were cancelled before they were sent."""
        await self._granter.finish()
        await self._ender.finish()
        if self._open:
            await asyncio.to_thread(self._end, [_Ending(hold, True) for hold in self._open])

    def _read_room(self) -> float:
        with self._ledger.writing() as connection:
            return self._room(connection, now())[0]

    def _room(self, connection: Connection, moment: str) -> tuple[float, float]:
        """Now, and if the calls that are about to end cost nothing."""
        limit, held = self._usd, spending.held(connection, moment, self._open)
        room = float("inf") if limit is None else limit + _ROUNDING
        room -= spending.tally(connection, moment[:7]) + held.usd
        return room, room + held.awaited_usd

    def _grant(self, wishes: list[_Wish]) -> list[_Answer]:
        answers: list[_Answer] = []
        granted: dict[str, float] = {}
        with self._ledger.writing() as connection:
            moment = now()
            room, room_at_best = self._room(connection, moment)
            for wish in wishes:
                if wish.usd <= room:
                    room -= wish.usd
                    granted[wish.hold] = wish.usd
                answers.append("granted" if wish.hold in granted else "wait" if wish.usd <= room_at_best else "refused")
            if granted:
                spending.hold(connection, self._run, moment, granted)
        self._open.update(granted)
        return answers

    def _end(self, endings: list[_Ending]) -> list[None]:
        self._open.difference_update([ending.hold for ending in endings])
        with self._ledger.writing() as connection:
            spending.release(connection, [ending.hold for ending in endings if ending.accounted])
            if unaccounted := [ending.hold for ending in endings if not ending.accounted]:
                spending.keep(connection, unaccounted, now())
        return [None] * len(endings)
