"""A lane whose attempts travel together: `--batch`. Retries are the lane's own, as for any call."""

import asyncio
import contextlib
import math
import secrets
import sys
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple

from trueup.backends.base import FatalError, TransientError
from trueup.backends.hosted.batch import BatchApi, OverfullError
from trueup.domain.exchange import Call, Reply, total_usd
from trueup.ledger import batches, replies
from trueup.ledger.batches import Batch, BatchEntry
from trueup.runner.accounts import RunAccounts
from trueup.runner.batch_store import BatchStore
from trueup.runner.budget import OutOfBudgetError
from trueup.runner.dispatch import Dispatcher, UnansweredError

FIRST_POLL_SECONDS = 0.5
_LONGEST_POLL = 120
"""In first polls."""
_POLL_GROWTH = 1.5
_FAILED_POLLS = 20
_GATHERING_SECONDS = 0.02


class QueuedCall(NamedTuple):
    call: Call
    reply: asyncio.Future[Reply]


class Gathering:
    """What the batch lanes of one run share."""

    def __init__(self, calls_in_flight: Callable[[], int]) -> None:
        self.waiting = 0
        self.reserved: dict[str, float] = {}
        """For each batch that the run awaits, what the budget has set aside."""
        self._calls_in_flight = calls_in_flight

    async def complete(self) -> bool:
        """Whether every call of the run waits for a batch, so that no more can join one."""
        before = self.waiting, self._calls_in_flight()
        await asyncio.sleep(_GATHERING_SECONDS)
        return len({*before, self.waiting, self._calls_in_flight()}) == 1


class BatchDispatcher(Dispatcher):
    def __init__(self, name: str, api: BatchApi, books: RunAccounts, gathering: Gathering) -> None:
        super().__init__(name, api.backend, books, sys.maxsize, lead_call=False)
        self._api, self._desk, self._gathering = api, BatchStore(books.ledger, api), gathering
        self._waiting: dict[str, QueuedCall] = {}
        self._awaited: set[str] = set()
        self._announced: set[tuple[str, str | None]] = set()
        self._driver: asyncio.Task[None] | None = None
        self._most_lines = api.most_lines
        self._failed_polls = 0

    async def close(self) -> None:
        if self._driver:
            self._driver.cancel()
            await asyncio.gather(self._driver, return_exceptions=True)
        await super().close()

    async def _attempt(self, call: Call, key: str) -> Reply:
        await self._start()
        waiting = self._waiting[key] = QueuedCall(call, asyncio.get_running_loop().create_future())
        self._gathering.waiting += 1
        if self._driver is None or self._driver.done():
            self._driver = asyncio.create_task(self._drive())
        try:
            return await waiting.reply
        finally:
            self._end([key], UnansweredError("interrupted"))

    async def _drive(self) -> None:
        polls = 0
        try:
            while self._waiting:
                gathered = await self._gathering.complete()
                # Batches are collected regardless: another judge's calls may be waiting for the money that they hold.
                if not (gathered or self._awaited):
                    continue
                polls = 0 if await self._round(gathered) else polls + 1
                if polls:
                    await asyncio.sleep(FIRST_POLL_SECONDS * min(_POLL_GROWTH ** min(polls - 1, 20), _LONGEST_POLL))
        except Exception as error:
            self._end(list(self._waiting), error)
            for tag in list(self._awaited):
                self._settle(tag, None)

    async def _round(self, gathered: bool) -> bool:
        """Collects what has ended, or else submits what it can. Returns whether anything moved."""
        outstanding, ever = await asyncio.to_thread(batches.outstanding, self._books.ledger, self.backend.fingerprint)
        for tag in self._awaited - {batch.tag for batch in outstanding}:
            self._settle(tag, None)  # Another process has collected it.
        if any([await self._collect(batch) for batch in outstanding]):
            return True
        sent = {key for batch in outstanding for key in batch.calls}
        unsent = [key for key in self._waiting if key not in sent]
        if gathered and unsent and await self._submit(unsent, ever):
            return True
        self._announce([batch for batch in outstanding if batch.tag in self._awaited])
        return False

    def _announce(self, awaited: list[Batch]) -> None:
        for batch in awaited:
            if (batch.tag, batch.provider_id) not in self._announced:
                self._announced.add((batch.tag, batch.provider_id))
                what = f"waiting for {batch.provider_id}" if batch.provider_id else "looking for an unconfirmed batch"
                resuming = "If you stop now, the same command resumes."
                print(f"{self.name}: {what} (calls: {len(batch.calls):,}). {resuming}", file=sys.stderr, flush=True)

    async def _collect(self, batch: Batch) -> bool:
        requests = {key: self._waiting[key].call.request for key in batch.calls if key in self._waiting}
        if not requests and batch.tag not in self._awaited:
            await self._desk.collect_unawaited(batch)
            return False
        if batch.tag not in self._awaited:
            self._await(batch.tag, self._books.budget.assume(batch.most_usd or 0))
        try:
            collected = await self._desk.collect(batch, self._books.run, requests)
        except TransientError as error:
            self._failed_polls += 1
            if self._failed_polls >= _FAILED_POLLS:
                raise FatalError(f"no news of a batch in {self._failed_polls} attempts: {error}") from None
            return False
        self._failed_polls = 0
        if collected is None:
            return False
        self._books.count(collected.rows)
        self._settle(batch.tag, collected.usd)
        for key, result in collected.results.items():
            self._end([key], result)
        self._refuse(batch, [key for key in batch.calls if key not in collected.results], collected.rest)
        return True

    async def _submit(self, keys: list[str], ever: int) -> bool:
        ledger = self._books.ledger
        if any(saved := await asyncio.to_thread(replies.find, ledger, keys)):  # By another process, meanwhile.
            for key, its in zip(keys, saved, strict=True):
                if its:
                    self._end([key], its.reply)
            return True
        if self._most_lines < self._api.most_lines and self._awaited:
            return False
        try:
            self._require_open()
            batch, lines = await self._pack(keys)
            if not lines:
                return False
            reserved = await self._books.budget.reserve(batch.most_usd, self.name)
            self._await(batch.tag, reserved)
            begun = await self._begin(batch, ever)
        except (OutOfBudgetError, UnansweredError) as error:
            self._end(keys, error)
            return True
        try:
            if begun:
                await self._desk.submit(batch, lines)
        except (TransientError, FatalError) as error:
            self._settle(batch.tag, 0.0)
            self._refuse(batch, batch.calls, error)
        return True

    async def _pack(self, keys: list[str]) -> tuple[Batch, list[bytes]]:
        """As many calls as the provider's limits and the money allow. None while other batches may free some."""
        tag, calls = secrets.token_hex(6), [(key, self._waiting[key].call) for key in keys[: self._most_lines]]
        entries = [BatchEntry(call.stage, self._api.most_usd(call.request)) for _, call in calls]
        room = min(self._books.budget.room, await self._books.month.room())
        if room < math.inf and total_usd([entry.most_usd for entry in entries]) is not None:
            # With no room and nothing to wait for, one call goes on to be refused in the limit's own words.
            affordable = bisect_right(list(accumulate(entry.most_usd or 0 for entry in entries)), room * (1 - 1e-9))
            calls = calls[: affordable or int(not self._gathering.reserved)]
        lines: list[bytes] = []
        size = 0
        for key, call in calls:
            line = self._desk.line(tag, key, call.request)
            if (size := size + len(line) + 1) > self._api.most_bytes and lines:
                break
            lines.append(line)
        packed = dict(zip(keys[: len(lines)], entries, strict=False))
        return Batch(tag, self.backend.fingerprint, self.name, self._books.run, packed, time.time(), time.time()), lines

    async def _begin(self, batch: Batch, ever: int) -> bool:
        month, hold, begun = self._books.month, None, False
        try:
            if month.applies():
                hold = await month.reserve(batch.most_usd, self.name)
            begun = await asyncio.to_thread(batches.begin, self._books.ledger, batch, ever)
        finally:
            if not begun:
                self._settle(batch.tag, 0.0)
            if hold:
                await month.settle(hold, accounted=True)  # The batch has a hold of its own, which outlives this run.
        return begun

    def _refuse(self, batch: Batch, keys: Iterable[str], error: Exception) -> None:
        if isinstance(error, OverfullError) and len(batch.calls) > 1:
            # From here on batches are smaller and go one at a time. Their calls have used up no attempt.
            self._most_lines = min(self._most_lines, len(batch.calls) // 2)
        else:
            self._end(keys, error)

    def _await(self, tag: str, reserved: float) -> None:
        self._awaited.add(tag)
        self._gathering.reserved[tag] = reserved

    def _settle(self, tag: str, usd: float | None) -> None:
        self._awaited.remove(tag)
        self._books.budget.settle(self._gathering.reserved.pop(tag), usd)

    def _end(self, keys: Iterable[str], result: Reply | Exception) -> None:
        for key in keys:
            if waiting := self._waiting.pop(key, None):
                self._gathering.waiting -= 1
                with contextlib.suppress(asyncio.InvalidStateError):  # Its call was cancelled.
                    if isinstance(result, Reply):
                        self._answered()
                        waiting.reply.set_result(result)
                    else:
                        # One error raised in thousands of calls would gather all their tracebacks.
                        waiting.reply.set_exception(result.with_traceback(None))
