"""An event loop in a thread of its own, so that callers need none and may be inside one."""

import asyncio
import contextlib
import threading
from collections.abc import Coroutine
from concurrent.futures import wait
from typing import Any, TypeVar

Outcome = TypeVar("Outcome")

_SECONDS_BETWEEN_WAKINGS = 0.05


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="trueup", daemon=True)
        self._thread.start()

    def wait_for(self, work: Coroutine[Any, Any, Outcome]) -> Outcome:
        """An interrupt cancels the work, and is raised here."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            # Polars has the system restart a wait that Ctrl-C broke, so one with no end would never see it.
            while not wait([future], _SECONDS_BETWEEN_WAKINGS).done:
                pass
            return future.result()
        finally:
            future.cancel()

    def _serve(self) -> None:
        # These two escape from a task and end the loop. Its waiter hears of them only if the loop goes on.
        while True:
            with contextlib.suppress(SystemExit, KeyboardInterrupt):
                return self._loop.run_forever()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
