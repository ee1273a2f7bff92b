"""How calls travel: from this process, in a provider's batches, or by way of a Dask cluster."""

import asyncio
import contextlib
from collections.abc import Callable

from trueup.backends.base import Backend
from trueup.domain.errors import InputError
from trueup.ledger import batches
from trueup.runner.accounts import RunAccounts
from trueup.runner.dispatch import Dispatcher


class Engine:
    """Calls go from this process."""

    def __init__(self, books: RunAccounts, concurrency: int | None) -> None:
        self.books, self.concurrency = books, concurrency

    async def lane(self, name: str, backend: Backend) -> Dispatcher:
        await self.collect_batches(backend)
        return Dispatcher(name, backend, self.books, self.concurrency or backend.concurrency, backend.lead_call)

    async def close(self) -> None:
        """Once the lanes are closed."""

    async def collect_batches(self, backend: Backend) -> None:
        """Batches that ended while no command waited for them hold replies that need not be paid for again."""
        ledger, api = self.books.ledger, backend.batches()
        if api and (outstanding := (await asyncio.to_thread(batches.outstanding, ledger, backend.fingerprint))[0]):
            from trueup.runner.batch_store import BatchStore

            with contextlib.suppress(InputError):  # A run that needs no call needs no key.
                await backend.start()
                try:
                    for batch in outstanding:
                        await BatchStore(ledger, api).collect_unawaited(batch)
                finally:
                    await backend.close()


class BatchEngine(Engine):
    """A judge with no batch API is asked as usual."""

    def __init__(self, books: RunAccounts, concurrency: int | None, calls_in_flight: Callable[[], int]) -> None:
        from trueup.runner.batch import Gathering

        super().__init__(books, concurrency)
        self._gathering = Gathering(calls_in_flight)

    async def lane(self, name: str, backend: Backend) -> Dispatcher:
        from trueup.runner.batch import BatchDispatcher

        api = backend.batches()
        return BatchDispatcher(name, api, self.books, self._gathering) if api else await super().lane(name, backend)
