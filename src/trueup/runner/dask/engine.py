"""`--engine dask`: the workers make the attempts, and this process keeps the ledger, the budget and the retries."""

from trueup.backends.base import Backend
from trueup.runner.accounts import RunAccounts
from trueup.runner.dask.backend import OnWorkers
from trueup.runner.dask.cluster import Cluster
from trueup.runner.dispatch import Dispatcher
from trueup.runner.engines import Engine

_WORKERS_EXPECTED = 2
"""Of a cluster that has yet to get any."""


class DaskEngine(Engine):
    def __init__(self, books: RunAccounts, concurrency: int | None, address: str) -> None:
        super().__init__(books, concurrency)
        self._address, self._cluster = address, Cluster()

    async def lane(self, name: str, backend: Backend) -> Dispatcher:
        if self._cluster.client is None:
            await self._cluster.connect(self._address)
        if backend.style == "replay":
            return await super().lane(name, backend)  # Its answers are already in this process.
        await self.collect_batches(backend)
        workers = len(self._cluster.workers) or _WORKERS_EXPECTED
        concurrency = self.concurrency or backend.setup.judge.concurrency or backend.concurrency * workers
        return Dispatcher(name, OnWorkers(backend, self._cluster), self.books, concurrency, backend.lead_call)

    async def close(self) -> None:
        await self._cluster.close()
