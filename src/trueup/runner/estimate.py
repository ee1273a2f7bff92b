"""What plans would cost, without making a call."""

from collections.abc import Mapping, Sequence
from typing import Any

from trueup.backends.base import Backend
from trueup.domain.exchange import Plan, total_usd
from trueup.domain.reports.cost import Cost
from trueup.ledger import replies
from trueup.ledger.database import Ledger


def estimate(
    plans: Sequence[Plan[Any]], backends: Mapping[str, tuple[str, Backend]], ledger: Ledger | None
) -> list[Cost]:
    """Counts the calls that each plan opens with, less those that the ledger can answer."""
    calls = {replies.key_of(call): call for plan in plans for call in next(plan, ())}
    found = replies.find(ledger, list(calls)) if ledger else [None] * len(calls)
    costs = []
    for fingerprint, (name, backend) in backends.items():
        own = [(call, saved) for call, saved in zip(calls.values(), found, strict=True) if call.backend == fingerprint]
        requests = [call.request for call, saved in own if not saved]
        usd, most_usd = (total_usd([price(r) for r in requests]) for price in (backend.likely_usd, backend.most_usd))
        if own:
            costs.append(
                Cost(
                    judge=name,
                    calls=len(requests),
                    reused=len(own) - len(requests),
                    usd=usd,
                    most_usd=most_usd,
                )
            )
    return costs
