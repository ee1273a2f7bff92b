"""What runs on a Dask worker: one backend, opened once, with the keys in the worker's own environment."""

import os
import pickle
import signal

from trueup.backends.base import Backend, BackendOptions, FatalError, TransientError
from trueup.backends.registry import open_backend
from trueup.domain.errors import InputError
from trueup.domain.exchange import Reply, Request


class Host:
    """A Dask actor. It makes one attempt for each request, where a task would be run again unseen by the budget."""

    _backend: Backend | None = None

    async def start(self, packed: bytes, fingerprint: str) -> None:
        try:
            await self._open(pickle.loads(packed), fingerprint)
        except OSError as error:  # The command would take it for the loss of this worker.
            raise InputError(str(error)) from None

    async def _open(self, setup: BackendOptions, fingerprint: str) -> None:
        backend = open_backend(setup)
        # A function passed as an object has a new fingerprint wherever it is opened.
        if backend.fingerprint != fingerprint and not setup.function:
            raise InputError(
                f"{setup.judge.spec!r} is a different judge there. "
                "Give the workers the same base URL, the same files and the same version of trueup."
            )
        await backend.start()
        self._backend = backend

    async def send(self, request: Request) -> Reply | TransientError | FatalError:
        assert self._backend is not None, "start() comes first"
        try:
            return await self._backend.send(request)
        except (TransientError, FatalError) as error:
            return error

    async def close(self) -> None:
        if self._backend is not None:
            await self._backend.close()


def dask_setup(worker: object) -> None:
    """Dask calls this in each worker that trueup starts, which shares the command's terminal."""
    os.dup2(2, 1)  # Standard output is for the report alone.
    signal.signal(signal.SIGINT, lambda *_: None)  # The command ends its workers itself, after saving.
