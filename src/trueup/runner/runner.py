"""The one runner: drives plans, reuses what the ledger holds, and saves every new reply at once."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from trueup.backends.base import Backend
from trueup.backends.local.batcher import Batcher
from trueup.domain.errors import INTERRUPTED
from trueup.domain.exchange import Call, Plan, Progress, Reply
from trueup.domain.report import Spend
from trueup.ledger import replies
from trueup.ledger.database import Ledger
from trueup.runner.accounts import RunAccounts
from trueup.runner.budget import Budget
from trueup.runner.dispatch import Dispatcher, UnansweredError
from trueup.runner.engines import BatchEngine, Engine
from trueup.runner.loop import BackgroundLoop

Outcome = TypeVar("Outcome")

_PLANS_FOR_EACH_CALL_IN_FLIGHT = 2
_FEWEST_PLANS_AT_ONCE = 64


class Runner:
    def __init__(
        self,
        ledger: Ledger,
        run: str,
        backends: Mapping[str, tuple[str, Backend]],
        budget: float | None,
        concurrency: int | None = None,
        on_progress: Callable[[Progress], None] | None = None,
        batch: bool = False,
        dask: str | None = None,
    ) -> None:
        """`backends` goes from a fingerprint to a judge's name and its backend. `dask` is a cluster's address."""
        self.stopped: str | None = None
        """Why some call got no reply."""
        self._backends, self._on_progress = backends, on_progress
        self._books = RunAccounts(ledger, run, Budget(budget))
        self._engine = self._chosen_engine(concurrency, batch, dask)
        self._done = self._total = 0
        self._reused: set[str] = set()
        self._lanes: dict[str, Dispatcher] = {}
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._finder: Batcher[str, replies.Saved | None] = Batcher(lambda keys: replies.find(ledger, keys))
        self._loop = BackgroundLoop()

    @property
    def spend(self) -> Spend:
        return Spend(calls=self._books.calls, usd=self._books.usd, reused=len(self._reused))

    def run(self, plans: Sequence[Plan[Outcome]]) -> list[Outcome | None]:
        """Each plan's outcome, or None where a call got no reply; `stopped` then says why."""
        outcomes: list[Outcome | None] = [None] * len(plans)
        self._total += len(plans)
        if self.stopped != INTERRUPTED:
            try:
                self._loop.wait_for(self._work_through(plans, outcomes))
            except KeyboardInterrupt:
                self.stopped = INTERRUPTED
                self._loop.wait_for(self._abandon_calls())
        return outcomes

    def close(self) -> None:
        self._loop.wait_for(self._close_lanes())
        self._loop.close()

    def _chosen_engine(self, concurrency: int | None, batch: bool, dask: str | None) -> Engine:
        if dask is not None:
            from trueup.runner.dask.engine import DaskEngine

            return DaskEngine(self._books, concurrency, dask)
        if batch:
            return BatchEngine(self._books, concurrency, lambda: len(self._in_flight))
        return Engine(self._books, concurrency)

    async def _work_through(self, plans: Sequence[Plan[Outcome]], outcomes: list[Outcome | None]) -> None:
        for fingerprint, (name, backend) in self._backends.items():
            if fingerprint not in self._lanes:
                self._lanes[fingerprint] = await self._engine.lane(name, backend)
        places = sum(lane.throttle.most for lane in self._lanes.values())
        queue = iter(enumerate(plans))
        workers = min(len(plans), max(_FEWEST_PLANS_AT_ONCE, _PLANS_FOR_EACH_CALL_IN_FLIGHT * places))
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(self._work(queue, outcomes))
        except ExceptionGroup as faults:
            raise faults.exceptions[0] from None

    async def _work(self, queue: Iterator[tuple[int, Plan[Outcome]]], outcomes: list[Outcome | None]) -> None:
        for place, plan in queue:
            try:
                calls = next(plan)
                while True:
                    calls = plan.send(await self._ask_all(calls))
            except StopIteration as end:
                outcomes[place] = end.value
                self._done += 1
                if self._on_progress:
                    self._on_progress(Progress(self._done, self._total, self._books.usd))
            except UnansweredError as error:
                self.stopped = self.stopped or str(error)

    async def _ask_all(self, calls: Iterable[Call]) -> list[Reply]:
        asking = [self._ask(call) for call in calls]
        if len(asking) == 1:
            return [await asking[0]]
        # Every call is seen to its end, so that a reply which was paid for is saved.
        await asyncio.gather(*asking, return_exceptions=True)
        return [task.result() for task in asking]

    def _ask(self, call: Call) -> asyncio.Task[Reply]:
        """Plans that need the same draw at the same time share one call."""
        key = replies.key_of(call)
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._reply_to(call, key))
        return self._in_flight[key]

    async def _reply_to(self, call: Call, key: str) -> Reply:
        try:
            if saved := await self._finder.submit(key):
                if saved.run != self._books.run:
                    self._reused.add(key)
                return saved.reply
            return await self._lanes[call.backend].ask(call, key)
        finally:
            del self._in_flight[key]

    async def _abandon_calls(self) -> None:
        tasks = list(self._in_flight.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._books.saver.finish()
        await self._finder.finish()
        await self._books.month.finish()

    async def _close_lanes(self) -> None:
        await self._abandon_calls()
        for lane in self._lanes.values():
            await lane.close()
        await self._books.month.finish()
        await self._engine.close()
