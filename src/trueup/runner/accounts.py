"""One run's accounts: where its replies are saved, what they cost, and the limits that they are held to."""

import threading
from collections.abc import Sequence
from typing import Any

from trueup.backends.local.batcher import Batcher
from trueup.domain.exchange import total_usd
from trueup.ledger import replies
from trueup.ledger.database import Ledger
from trueup.runner.budget import Budget
from trueup.runner.monthly_limit import MonthlyLimit


class RunAccounts:
    def __init__(self, ledger: Ledger, run: str, budget: Budget) -> None:
        self.ledger, self.run, self.budget = ledger, run, budget
        self.month = MonthlyLimit(ledger, run)
        self.saver: Batcher[dict[str, Any], None] = Batcher(self._save)
        self.calls = 0
        self.usd: float | None = 0.0
        self._counting = threading.Lock()

    def count(self, rows: Sequence[dict[str, Any]]) -> None:
        """For replies that have been saved."""
        with self._counting:
            self.usd = total_usd([self.usd, *(row["usd"] for row in rows)])
            self.calls += len(rows)

    def _save(self, rows: list[dict[str, Any]]) -> list[None]:
        replies.save(self.ledger, rows)
        self.count(rows)
        return [None] * len(rows)
