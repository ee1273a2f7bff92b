"""What plans would cost, without making a call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from trueup.backends.base import Backend
from trueup.domain.exchange import Call, Plan, Round, total_usd
from trueup.domain.report import Cost, FirstRequest
from trueup.ledger import replies
from trueup.ledger.database import Ledger


def estimate(
    plans: Sequence[Plan[Any]], backends: Mapping[str, tuple[str, Backend]], ledger: Ledger | None, batch: bool = False
) -> list[Cost]:
    """Counts the calls that each plan opens with or may go on to, less those that the ledger can answer."""
    sure, perhaps = _calls(plans, ledger)
    calls = perhaps | sure
    found = replies.find(ledger, list(calls)) if ledger else [None] * len(calls)
    if_split = [call for (key, call), saved in zip(calls.items(), found, strict=True) if not saved and key not in sure]
    costs = []
    for fingerprint, (name, backend) in backends.items():
        own = [(call, saved) for call, saved in zip(calls.values(), found, strict=True) if call.backend == fingerprint]
        requests = [call.request for call, saved in own if not saved]
        seller = (batch and backend.batches()) or backend
        usd, most_usd = (total_usd([price(r) for r in requests]) for price in (seller.likely_usd, seller.most_usd))
        if own:
            costs.append(
                Cost(
                    judge=name,
                    calls=len(requests),
                    if_split=sum(call.backend == fingerprint for call in if_split),
                    reused=len(own) - len(requests),
                    usd=usd,
                    most_usd=most_usd,
                    request=None if backend.style == "replay" else _in_full(own[0][0]),
                )
            )
    return costs


def _in_full(call: Call) -> FirstRequest:
    schema = call.request.schema
    return FirstRequest(case=call.case, messages=call.request.messages, reply_schema=dict(schema) if schema else None)


def _calls(plans: Sequence[Plan[Any]], ledger: Ledger | None) -> tuple[dict[str, Call], dict[str, Call]]:
    """By key, the sure and the possible. Where the ledger holds a cascade's first replies, they tell which it is."""
    sure: dict[str, Call] = {}
    perhaps: dict[str, Call] = {}
    rounds = [(plan, next(plan, ())) for plan in plans]
    while rounds:
        sure |= {replies.key_of(call): call for _, calls in rounds for call in calls}
        forks = [(plan, calls) for plan, calls in rounds if isinstance(calls, Round) and calls.perhaps]
        keys = [replies.key_of(call) for _, calls in forks for call in calls]
        found = iter(replies.find(ledger, keys) if ledger and keys else [None] * len(keys))
        rounds = []
        for plan, calls in forks:
            if len(known := [saved.reply for saved in islice(found, len(calls)) if saved]) < len(calls):
                perhaps |= {replies.key_of(call): call for call in calls.perhaps}
                continue
            with suppress(StopIteration):
                rounds.append((plan, plan.send(known)))
    return sure, perhaps
