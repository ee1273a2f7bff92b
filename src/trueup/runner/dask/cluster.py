"""The connection to a Dask cluster, and which workers it has now."""

import asyncio
import contextlib
import logging
import os
from importlib import import_module
from typing import Any

from trueup.backends.base import FatalError
from trueup.domain.errors import InputError, shown
from trueup.runner.dask import worker as dask_worker

CONNECT_SECONDS = 10.0
_CLOSING_SECONDS = 15
_SECONDS_BETWEEN_LOOKS = 0.25
_FEWEST_WORKERS, _MOST_WORKERS = 2, 8


class Cluster:
    def __init__(self) -> None:
        self.client: Any = None
        self.workers: dict[str, asyncio.Future[None]] = {}
        """From a worker's address to a future that is done when it has gone."""
        self._held = contextlib.AsyncExitStack()
        self._watcher: asyncio.Task[None] | None = None

    async def connect(self, address: str) -> None:
        """With no address, starts a cluster on this machine."""
        try:
            import dask

            if not address:
                import_module("cryptography")
            distributed: Any = import_module("distributed")
        except ImportError:
            raise InputError("the Dask engine needs more packages: pip install 'trueup[dask]'") from None
        # The run says in one line what went wrong with the cluster, where Dask would print tracebacks.
        log, mute = logging.getLogger("distributed.client"), logging.Filter("nothing")
        log.addFilter(mute)
        self._held.callback(log.removeFilter, mute)
        # Dask leaves its workers' thread counts in this process's environment, where they would slow later runs.
        unset = {*dask.config.get("distributed.nanny.pre-spawn-environ"), "PYTHONHASHSEED"} - os.environ.keys()
        for variable in () if address else unset:
            self._held.callback(os.environ.pop, variable, None)
        target = address or await self._held.enter_async_context(distributed.LocalCluster(**_on_this_machine()))
        try:
            client = distributed.Client(target, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS)
            self.client = await self._held.enter_async_context(client)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"no Dask scheduler answers at {shown(address)}: {error}") from None
        await self._look()
        self._watcher = asyncio.create_task(self._watch())

    def require_alive(self) -> None:
        if self._watcher is None or self._watcher.done():
            raise FatalError("the connection to the Dask scheduler was lost")

    async def close(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.gather(self._watcher, return_exceptions=True)
        with contextlib.suppress(TimeoutError):  # Dask can wait for ever on a worker that died while starting.
            await asyncio.wait_for(self._held.aclose(), _CLOSING_SECONDS)

    async def _watch(self) -> None:
        try:
            while self.client.status == "running":
                await self._look()
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        finally:
            self._keep(set())

    async def _look(self) -> None:
        self._keep(set(await self.client.nthreads()))

    def _keep(self, present: set[str]) -> None:
        for worker in self.workers.keys() - present:
            self.workers.pop(worker).set_result(None)
        for worker in present - self.workers.keys():
            self.workers[worker] = asyncio.get_running_loop().create_future()


def _on_this_machine() -> dict[str, Any]:
    return {
        "n_workers": max(_FEWEST_WORKERS, min(os.cpu_count() or 1, _MOST_WORKERS)),
        "threads_per_worker": 1,
        "memory_limit": 0,  # Dask would end a worker for holding a model.
        "host": "127.0.0.1",
        # Whoever can reach a worker can run code with its keys, so other users of this machine are locked out.
        "security": True,
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        "preload": [dask_worker.__name__],
        "silence_logs": logging.CRITICAL,
        "asynchronous": True,
    }
