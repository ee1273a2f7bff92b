"""Lets one process or thread at a time do a job, and another take over when it dies."""

import contextlib
import logging
import secrets
import threading
import time
from collections.abc import Iterator

from sqlalchemy import ColumnElement, select

from trueup.domain.errors import StorageError
from trueup.ledger.database import Ledger
from trueup.ledger.schema.enforcing import claims

_BEAT_SECONDS = 1.0
_DEAD_AFTER_SECONDS = 10.0
_POLL_SECONDS = 0.1
_WAITING = "Waiting for another process that has this run. If it was killed, this one takes over within %g seconds."


def is_held(ledger: Ledger, job: str) -> bool:
    alive = select(claims.c.job).where(claims.c.job == job, claims.c.beat >= time.time() - _DEAD_AFTER_SECONDS)
    with ledger.reading() as connection:
        return connection.scalar(alive) is not None


@contextlib.contextmanager
def claimed(ledger: Ledger, job: str) -> Iterator[None]:
    """Waits until nobody else holds the job."""
    holder, ended = secrets.token_hex(), threading.Event()

    def take(condition: ColumnElement[bool], beat: float) -> bool:
        with ledger.writing() as connection:
            taking = claims.update().where(claims.c.job == job, condition)
            return connection.execute(taking, {"holder": holder, "beat": beat}).rowcount == 1

    def keep() -> None:
        while not ended.wait(_BEAT_SECONDS):
            with contextlib.suppress(StorageError):  # The job itself will meet the fault, and report it.
                take(claims.c.holder == holder, time.time())

    ledger.add_once(claims, job, beat=0.0)
    polls = 0
    while not take(claims.c.beat < time.time() - _DEAD_AFTER_SECONDS, time.time()):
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
        with contextlib.suppress(StorageError):
            take(claims.c.holder == holder, 0.0)
