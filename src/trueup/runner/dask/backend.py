"""A backend whose attempts are made by the workers of a Dask cluster, which may come and go."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import Awaitable
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeVar

from trueup.backends.base import Backend, FatalError, TransientError
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request
from trueup.runner.dask.cluster import Cluster
from trueup.runner.dask.worker import Host

Answer = TypeVar("Answer")

WAIT_FOR_A_WORKER_SECONDS = 120.0
_SECONDS_BETWEEN_LOOKS = 0.1
_CLOSING_SECONDS = 5


class OnWorkers(Backend):
    def __init__(self, backend: Backend, cluster: Cluster) -> None:
        self._backend, self._cluster = backend, cluster
        self._hosts: dict[str, asyncio.Task[Any]] = {}
        self._in_flight: Counter[str] = Counter()

    async def start(self) -> None:
        # Packed here, because an actor's call never returns when Dask cannot pack or unpack its arguments.
        setup = self._backend.setup
        try:
            self._packed: bytes = import_module("cloudpickle").dumps(replace(setup, root=setup.root.resolve()))
        except Exception as error:
            raise InputError(f"{setup.judge.spec} cannot be sent to Dask's workers: {error}") from None

    def most_usd(self, request: Request) -> float | None:
        return self._backend.most_usd(request)

    async def send(self, request: Request) -> Reply:
        worker, host = await self._least_busy()
        opening = self._hosts[worker]
        self._in_flight[worker] += 1
        try:
            answer = await self._on(worker, self._call(host, "send", request))
        except OSError:
            if self._hosts.get(worker) is opening:
                del self._hosts[worker]  # Until the scheduler notices, it would pass for the least busy.
            # The worker may have made the call before it went.
            raise TransientError(f"the Dask worker {worker} was lost", billed=True) from None
        finally:
            self._in_flight[worker] -= 1
        if not isinstance(answer, Reply):
            raise answer
        self._backend.heed(answer)
        return answer

    async def close(self) -> None:
        closing = [self._on(worker, self._call(host, "close")) for worker, host in self._ready().items()]
        for opening in self._hosts.values():
            opening.cancel()
        with contextlib.suppress(TimeoutError):
            ending = asyncio.gather(*closing, *self._hosts.values(), return_exceptions=True)
            await asyncio.wait_for(ending, _CLOSING_SECONDS)

    async def _least_busy(self) -> tuple[str, Any]:
        """A worker that is still loading a model takes no calls."""
        manned_at = time.monotonic()
        while True:
            self._cluster.require_alive()
            for worker in self._cluster.workers.keys() - self._hosts.keys():
                self._hosts[worker] = asyncio.create_task(self._open(worker))
            for worker, opening in list(self._hosts.items()):
                if opening.done() and opening.result() is None:
                    del self._hosts[worker]
            if ready := self._ready():
                worker = min(ready, key=self._in_flight.__getitem__)
                return worker, ready[worker]
            if any(not opening.done() for opening in self._hosts.values()):
                manned_at = time.monotonic()
            elif time.monotonic() > manned_at + WAIT_FOR_A_WORKER_SECONDS:
                raise FatalError(f"the Dask cluster has had no worker for {WAIT_FOR_A_WORKER_SECONDS:g} seconds")
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    def _ready(self) -> dict[str, Any]:
        present = {worker: its for worker, its in self._hosts.items() if worker in self._cluster.workers and its.done()}
        hosts = {worker: its.result() for worker, its in present.items() if not its.exception()}
        return {worker: host for worker, host in hosts.items() if host is not None}

    async def _open(self, worker: str) -> Any:
        """None if the worker goes meanwhile."""
        client = self._cluster.client
        try:
            with client.as_current():
                host = await self._on(worker, client.submit(Host, actor=True, workers=[worker], pure=False))
            await self._on(worker, self._call(host, "start", self._packed, self._backend.fingerprint))
        except OSError:
            return None
        except Exception as error:
            raise InputError(f"on the Dask worker {worker}: {error}") from None
        return host

    async def _call(self, host: Any, method: str, *arguments: object) -> Any:
        with self._cluster.client.as_current():
            try:
                asking = getattr(host, method)
            except RuntimeError as lost:
                raise OSError from lost
            return await asking(*arguments)

    async def _on(self, worker: str, work: Awaitable[Answer]) -> Answer:
        """Raises `OSError` when the worker goes, for which Dask itself would wait for ever."""
        working: asyncio.Future[Any] = asyncio.ensure_future(work)
        try:
            if gone := self._cluster.workers.get(worker):
                await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
            if not working.done():
                raise OSError
            answer: Answer = working.result()
            return answer
        finally:
            working.cancel()
