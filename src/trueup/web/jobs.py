"""Runs that a page starts, and that go on after its answer."""

import threading
from collections.abc import Callable
from contextvars import copy_context

from trueup.domain.errors import InputError, StorageError
from trueup.domain.exchange import Progress
from trueup.domain.report import Report

_SECONDS_TO_GET_GOING = 2


class Jobs:
    def __init__(self) -> None:
        self.trouble: str | None = None
        """Why the last run did not come to its end."""

    def start(self, job: Callable[[Callable[[Progress], None]], Report]) -> None:
        """`job` takes a listener for its progress. A refusal that comes before any progress is raised here."""
        going, faults = threading.Event(), list[Exception]()

        def run() -> None:
            try:
                self.trouble = job(lambda _: going.set()).stopped
            except (InputError, StorageError) as error:
                self.trouble = str(error)
                faults.append(error)
            finally:
                going.set()

        self.trouble = None
        # The context holds who is asking. A run that dies with the server is resumed like any other.
        threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
        going.wait(_SECONDS_TO_GET_GOING)
        if faults:
            self.trouble = None
            raise faults[0]
