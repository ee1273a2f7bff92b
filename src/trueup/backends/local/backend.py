"""The embedded judge: a small model on this machine that weighs the answers to one short question."""

import asyncio
import threading
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from trueup.backends.base import Backend, BackendOptions, FatalError
from trueup.backends.local.batcher import Batcher
from trueup.backends.local.source import Source, find_source
from trueup.domain.digest import digest
from trueup.domain.exchange import Reply, Request

if TYPE_CHECKING:
    from trueup.backends.local.scorer import Scorer

# Raise this when a change to conversion, tokens or scoring can change a reply.
_METHOD = 1


class LocalBackend(Backend):
    style = "question"
    deterministic = True
    # Enough to find cases of like length for a batch, yet an interrupt waits only seconds for one.
    concurrency = 64

    def __init__(self, source: Source) -> None:
        self.model = source.name
        self.fingerprint = digest("local", _METHOD, source.version)
        self._source = source
        self._batcher: Batcher[Request, Reply] | None = None

    async def start(self) -> None:
        if self._batcher is None:
            # A daemon thread, because Python would wait out a whole download in any other after Ctrl-C.
            loaded: Future[Scorer] = Future()
            loaded.set_running_or_notify_cancel()
            threading.Thread(target=self._load, args=(loaded,), daemon=True).start()
            self._batcher = Batcher((await asyncio.wrap_future(loaded)).replies)

    def _load(self, loaded: "Future[Scorer]") -> None:
        try:
            from trueup.backends.local.cache import converted

            loaded.set_result(_scorer(converted(self._source, _METHOD), self.model))
        except Exception as error:
            loaded.set_exception(error)

    async def send(self, request: Request) -> Reply:
        assert self._batcher is not None, "start() comes first"
        if not request.choices:
            raise FatalError("the local judge picks among a few answers and writes no text. Use a chat model.")
        return await self._batcher.submit(request)

    def most_usd(self, request: Request) -> float:
        return 0.0

    async def close(self) -> None:
        if self._batcher is not None:
            await self._batcher.finish()
            self._batcher = None


@lru_cache(maxsize=1)
def _scorer(folder: Path, model: str) -> "Scorer":
    """A server or a notebook opens the same model run after run."""
    from trueup.backends.local.scorer import Scorer

    return Scorer(folder, model)


def open_backend(setup: BackendOptions) -> Backend:
    return LocalBackend(find_source(setup.judge.target, setup.root))
