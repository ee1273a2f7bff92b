"""What the workspace has spent, and its monthly limit."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from trueup.domain.access import Action
from trueup.domain.errors import InputError, shown
from trueup.features.workspace.report import RUNS_SHOWN, Allowance, RunShare, Share, SpendingReport
from trueup.ledger import spending
from trueup.ledger.database import Ledger, now
from trueup.ledger.spending import Line
from trueup.project.project import Project

_PLACES = 9


def spend(month: str | None = None, *, every_run: bool = True) -> SpendingReport:
    """Spend by stage, judge and run in a month: `2027-01`, `all`, or else the current one (UTC).

    Each call of the gate is a run. Without `every_run`, only the dearest few are listed.
    """
    with Project() as project:
        return _report(project.ledger_if_any, _month(month), every_run)


def set_monthly_limit(usd: float | None, *, every_run: bool = True) -> SpendingReport:
    """Cap what all commands together spend in each calendar month. None removes the cap."""
    with Project() as project:
        actor = project.require(Action.CHANGE_LIMITS)
        if usd is not None and not 0 <= usd < math.inf:
            raise InputError("the monthly limit must be a number of US dollars, 0 or more")
        spending.set_monthly_limit(project.ledger, usd, actor.name)
        return _report(project.ledger, _month(None), every_run)


def _month(given: str | None) -> str | None:
    if given is None:
        return now()[:7]
    if given.strip().casefold() == "all":
        return None
    if not (match := re.fullmatch(r"([0-9]{4})-(0?[1-9]|1[0-2])", given.strip())):
        raise InputError(f"{shown(given)} is not a month: write it as {now()[:7]}, or all")
    return f"{match[1]}-{match[2]:0>2}"


def _report(ledger: Ledger | None, month: str | None, every_run: bool) -> SpendingReport:
    if ledger is None:
        return SpendingReport(month=month)
    ever = spending.lines(ledger)
    lines = [line for line in ever if month in (None, line.month)]
    runs, run_count = spending.dearest_runs(ledger, month, None if every_run else RUNS_SHOWN)
    return SpendingReport(
        month=month,
        limit=_allowance(ledger, ever),
        total=_share(month, lines),
        months=_shares(ever, "month"),
        stages=_dearest_first(_shares(lines, "stage")),
        judges=_dearest_first(_shares(lines, "judge")),
        runs=[
            RunShare(name=run.run, kind=run.kind, **_figures(run.calls, run.unpriced_calls, run.usd)) for run in runs
        ],
        run_count=run_count,
    )


def _allowance(ledger: Ledger, lines: Sequence[Line]) -> Allowance | None:
    if (usd := spending.monthly_limit(ledger)) is None:
        return None
    moment = now()
    spent = _share(None, [line for line in lines if line.month == moment[:7]]).priced_usd
    with ledger.reading() as connection:
        set_aside = round(spending.held(connection, moment).usd, _PLACES)
    return Allowance(usd=usd, spent=spent, set_aside=set_aside, left=max(0, round(usd - spent - set_aside, _PLACES)))


def _shares(lines: Sequence[Line], by: str) -> list[Share]:
    parts: dict[str | None, list[Line]] = defaultdict(list)
    for line in lines:
        parts[getattr(line, by)].append(line)
    return [_share(name, part) for name, part in parts.items()]


def _share(name: str | None, lines: Sequence[Line]) -> Share:
    calls, unpriced = sum(line.calls for line in lines), sum(line.unpriced_calls for line in lines)
    return Share(name=name, **_figures(calls, unpriced, sum(line.usd for line in lines)))


def _figures(calls: int, unpriced: int, usd: float) -> dict[str, Any]:
    usd = round(usd, _PLACES)
    return {"calls": calls, "usd": None if unpriced else usd, "priced_usd": usd, "unpriced_calls": unpriced}


def _dearest_first(shares: Iterable[Share]) -> list[Share]:
    return sorted(shares, key=lambda share: -share.priced_usd)
