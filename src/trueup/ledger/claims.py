"""Lets one process or thread at a time do a job, and another take over when it dies."""

import contextlib
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator

from sqlalchemy import Connection, select

from trueup.domain.errors import StorageError
from trueup.ledger.database import Ledger
from trueup.ledger.schema.enforcing import claims

_BEAT_SECONDS = 1.0
_DEAD_AFTER_SECONDS = 10.0
_POLL_SECONDS = 0.1
_WAITING = "Waiting for another process that has this run. If it was killed, this one takes over within %g seconds."


def is_held(ledger: Ledger, job: str) -> bool:
    with ledger.reading() as connection:
        return _is_held(connection, job)


@contextlib.contextmanager
def claimed(ledger: Ledger, job: str) -> Iterator[None]:
    """Waits until nobody else holds the job."""
    holder, ended = f"{secrets.token_hex()} {os.getpid()} {_machine()}", threading.Event()
    own = claims.c.job == job, claims.c.holder == holder

    def take() -> bool:
        with ledger.writing() as connection:
            if free := not _is_held(connection, job):
                connection.execute(claims.delete().where(claims.c.job == job))
                connection.execute(claims.insert(), {"job": job, "holder": holder, "beat": time.time()})
            return free

    def keep() -> None:
        while not ended.wait(_BEAT_SECONDS):
            # The job itself will meet the fault, and report it.
            with contextlib.suppress(StorageError), ledger.writing() as connection:
                connection.execute(claims.update().where(*own), {"beat": time.time()})

    polls = 0
    while not take():
        if (polls := polls + 1) == 1:
            logging.getLogger(__name__).warning(_WAITING, _DEAD_AFTER_SECONDS)
        time.sleep(_POLL_SECONDS)
    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        keeper.join()
        with contextlib.suppress(StorageError), ledger.writing() as connection:
            connection.execute(claims.delete().where(*own))


def _is_held(connection: Connection, job: str) -> bool:
    beating = claims.c.job == job, claims.c.beat >= time.time() - _DEAD_AFTER_SECONDS
    holder = connection.scalar(select(claims.c.holder).where(*beating))
    return holder is not None and not _has_died_here(holder)


def _has_died_here(holder: str) -> bool:
    """A process of this machine need not be waited out."""
    if os.name != "posix" or not holder.endswith(f" {_machine()}"):
        return False
    try:
        os.kill(int(holder.split()[1]), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _machine() -> str:
    """Containers may share a host's name and still number their processes apart."""
    return socket.gethostname() + os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
