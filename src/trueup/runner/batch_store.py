"""Hands batches to one provider and brings their replies into the ledger, each exactly once.

A batch is recorded before it is submitted. A record with no provider's id is therefore looked for at the provider,
and its calls are free to be sent again only when it is not there and whoever began it has fallen silent.
"""

import asyncio
import contextlib
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from trueup.backends.base import FatalError, TransientError
from trueup.backends.hosted.batch import BatchApi, Ending, NotFoundError
from trueup.domain.exchange import Reply, Request
from trueup.ledger import batches, replies
from trueup.ledger.batches import Batch
from trueup.ledger.database import Ledger

SILENT_AFTER_SECONDS = 120.0
"""Also time enough for a provider to list a batch that it has just accepted."""
_BEAT_SECONDS = 5.0
_CLOCKS_APART_SECONDS = 3600
_RESULTS_KEPT_SECONDS = 29 * 86400


class Collected(NamedTuple):
    results: Mapping[str, Reply | Exception]
    """Under the keys of the calls."""
    rest: Exception
    """Why the other calls have none."""
    rows: list[dict[str, Any]]
    """What this process saved."""
    usd: float
    """What the batch cost, with the worst case of each reply whose cost is unknown."""


class BatchStore:
    def __init__(self, ledger: Ledger, api: BatchApi) -> None:
        self._ledger, self._api = ledger, api

    def line(self, tag: str, key: str, request: Request) -> bytes:
        return self._api.line(f"{tag}-{key}", request)

    async def submit(self, batch: Batch, lines: Sequence[bytes]) -> None:
        """For a batch that the ledger holds. After an error, it is known not to exist."""
        beating = asyncio.create_task(self._beat(batch.tag))
        try:
            provider_id = await self._api.submit(batch.tag, lines)
        except (TransientError, FatalError) as error:
            if isinstance(error, TransientError) and error.billed:
                return  # It may have arrived: `collect` will look for it.
            await asyncio.to_thread(batches.end, self._ledger, batch.tag)
            if isinstance(error, NotFoundError):
                raise FatalError(f"{error}: it seems to have no batch API. Run this without --batch.") from None
            raise
        finally:
            beating.cancel()
        await asyncio.to_thread(batches.touch, self._ledger, batch.tag, provider_id)

    async def collect(self, batch: Batch, run: str, requests: Mapping[str, Request]) -> Collected | None:
        """None while the batch is under way. Its replies are booked to `run`."""
        ending = await self._ending(batch)
        if ending is None:
            return None
        names = {f"{batch.tag}-{key}": key for key in batch.calls}
        asked = {name: requests[key] for name, key in names.items() if key in requests}
        results = {names[name]: its for name, its in self._api.replies(ending, asked).items() if name in names}
        answered = {key: its for key, its in results.items() if isinstance(its, Reply)}
        rows = [replies.row(key, run, batch.judge, batch.calls[key].stage, its) for key, its in answered.items()]
        unaccounted = sum(batch.calls[key].most_usd or 0 for key, its in answered.items() if its.usd is None)
        saved = await asyncio.to_thread(batches.end, self._ledger, batch.tag, rows, unaccounted)
        usd = unaccounted + sum(its.usd or 0 for its in answered.values())
        return Collected(results, ending.rest, rows if saved else [], usd)

    async def collect_unawaited(self, batch: Batch) -> None:
        """What an earlier command paid for. A fault here must not stop this one."""
        with contextlib.suppress(TransientError, FatalError):
            await self.collect(batch, batch.run, {})

    async def _ending(self, batch: Batch) -> Ending | None:
        try:
            provider_id = batch.provider_id or await self._find(batch)
            if isinstance(provider_id, str):
                return await self._api.ending(provider_id)
        except NotFoundError as error:
            if time.time() < batch.begun + _RESULTS_KEPT_SECONDS:
                raise FatalError(
                    f"{error} for the batch {batch.provider_id or batch.tag}. Use the key that submitted it, "
                    "or leave out --batch to ask again at the full price."
                ) from None
            return Ending(rest=TransientError("the provider no longer holds the batch's results"))
        if provider_id or time.time() < batch.beat + SILENT_AFTER_SECONDS:
            return None
        return Ending(rest=TransientError("the batch did not reach the provider"))

    async def _find(self, batch: Batch) -> str | bool:
        found = await self._api.find(batch.tag, len(batch.calls), batch.begun - _CLOCKS_APART_SECONDS)
        if isinstance(found, str):
            await asyncio.to_thread(batches.touch, self._ledger, batch.tag, found)
        return found

    async def _beat(self, tag: str) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            await asyncio.to_thread(batches.touch, self._ledger, tag)
