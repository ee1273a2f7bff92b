"""The way to one backend: its start, its throttle and its retries."""

import asyncio
import random
import time
from itertools import count

from trueup.backends.base import Backend, FatalError, TransientError
from trueup.domain.errors import InputError, StorageError
from trueup.domain.exchange import Call, Reply
from trueup.ledger import replies
from trueup.runner.accounts import RunAccounts
from trueup.runner.budget import OutOfBudgetError
from trueup.runner.throttle import Throttle

FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_BACKOFF = 16
"""In first back-offs."""
_LONGEST_WAIT_SECONDS = 120
_ATTEMPTS = 5
_THROTTLED_ATTEMPTS = 8
_THROTTLED_ATTEMPTS_WHILE_OTHERS_PASS = 50
_FAILED_CALLS_RUNNING = 3
_LONGEST_OUTAGE_SECONDS = 120
_FEWEST_CACHED_CHARACTERS = 2000


class UnansweredError(Exception):
    """The call got no reply in this run. The message says why."""


class Dispatcher:
    def __init__(self, name: str, backend: Backend, books: RunAccounts, concurrency: int, lead_call: bool) -> None:
        self.name, self.backend, self._books = name, backend, books
        self.throttle = Throttle(concurrency, lead_call)
        self._starting: asyncio.Task[None] | None = None
        self._closed_because: str | None = None
        self._answers = 0
        self._failed_running = 0
        self._failures: list[float] = []
        """When each attempt failed, since the last answer."""

    async def ask(self, call: Call, key: str) -> Reply:
        """The call holds its place until it is saved, so that a kill loses only what is in flight."""
        answers_before = self._answers
        if self._starting is None and not self._gains_from_a_lead(call):
            self.throttle.fan_out()
        for attempt in count(1):
            entered = await self.throttle.enter()
            try:
                return await self._attempt(call, key)
            except (FatalError, OutOfBudgetError) as error:
                self._closed_because = f"{self.name}: {error}"
                raise UnansweredError(self._closed_because) from None
            except StorageError as error:
                self._closed_because = str(error)  # A reply that cannot be saved would be paid for in vain.
                raise
            except TransientError as error:
                wait = self._wait_after(error, attempt, others_pass=self._answers > answers_before)
                if error.throttled:
                    self.throttle.pushed_back(entered, error.retry_after or 0)
            finally:
                self.throttle.leave()
            await asyncio.sleep(wait)
        raise AssertionError("count() does not end")

    async def close(self) -> None:
        if self._starting is not None:
            self._starting.cancel()
            await self.backend.close()

    def _gains_from_a_lead(self, call: Call) -> bool:
        """One call ahead of the rest fills the provider's prompt cache, and shows which model is billed."""
        cacheable = len(call.request.system) + len(call.request.user) >= _FEWEST_CACHED_CHARACTERS
        return cacheable or self._books.budget.usd is not None or self._books.month.applies()

    async def _start(self) -> None:
        self._require_open()
        self._starting = self._starting or asyncio.create_task(self.backend.start())
        await self._starting
        await self.throttle.stagger()

    async def _attempt(self, call: Call, key: str) -> Reply:
        await self._start()
        request, budget, month = call.request, self._books.budget, self._books.month
        limited = month.applies()
        most_usd = self.backend.most_usd(request) if limited or budget.usd is not None else None
        reserved = await budget.reserve(most_usd, self.name)
        hold: str | None = None
        spent: float | None = 0.0
        try:
            if limited:
                hold = await month.reserve(most_usd, self.name)
            self._require_open()
            spent = None  # Unknown from here until the reply is saved.
            reply = await self.backend.send(request)
            self._answered()
            await self._books.saver.submit(replies.row(key, self._books.run, self.name, call.stage, reply))
            spent = reply.usd
            return reply
        except (TransientError, FatalError, InputError) as error:
            spent = None if isinstance(error, TransientError) and error.billed else 0.0
            raise
        finally:
            budget.settle(reserved, spent)
            if hold:
                await month.settle(hold, accounted=spent is not None)

    def _answered(self) -> None:
        self._answers, self._failed_running = self._answers + 1, 0
        self._failures.clear()
        self.throttle.answered()

    def _require_open(self) -> None:
        if self._closed_because:
            raise UnansweredError(self._closed_because)

    def _is_down_after(self, error: TransientError) -> bool:
        """A retry queues behind all waiting calls, so where failing is slow, hours pass before one call gives up."""
        self._failures.append(time.monotonic())
        attempts = _THROTTLED_ATTEMPTS if error.throttled else _ATTEMPTS
        enough = len(self._failures) >= attempts * max(_FAILED_CALLS_RUNNING, self.throttle.places)
        return enough and self._failures[-1] - self._failures[0] >= _LONGEST_OUTAGE_SECONDS

    def _wait_after(self, error: TransientError, attempt: int, others_pass: bool) -> float:
        """How long to wait before the next attempt. Raises when there should be none."""
        if (error.retry_after or 0) > _LONGEST_WAIT_SECONDS:
            self._closed_because = f"{self.name}: told to wait {error.retry_after:.0f} seconds: {error}"
            raise UnansweredError(self._closed_because) from None
        if self._is_down_after(error):
            self._closed_because = f"{self.name}: no reply in {len(self._failures)} attempts running: {error}"
            raise UnansweredError(self._closed_because) from None
        throttled_attempts = _THROTTLED_ATTEMPTS_WHILE_OTHERS_PASS if others_pass else _THROTTLED_ATTEMPTS
        if attempt >= (throttled_attempts if error.throttled else _ATTEMPTS):
            message = f"{self.name}: no reply in {attempt} attempts: {error}"
            # One case may upset a provider. Several running, with no answer between, mean that it is down.
            self._failed_running += not others_pass
            if self._failed_running >= _FAILED_CALLS_RUNNING:
                self._closed_because = message
            raise UnansweredError(message) from None
        backoff = FIRST_BACKOFF_SECONDS * min(2.0 ** (attempt - 1), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
        return error.retry_after or backoff
