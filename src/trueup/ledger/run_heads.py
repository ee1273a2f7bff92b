"""Runs for a list. Some reports end in a row for each case, which a list has no use for and would wait long for."""

from dataclasses import replace

from sqlalchemy import ColumnElement

from trueup.ledger.database import Ledger
from trueup.ledger.runs import RunRow, each_newest

# Stored reports are compact JSON, in which no string holds a bare quote. Every field from these on has a default.
_CASES_START = {"comparison": ',"fixtures":', "verdicts": ',"verdicts":['}


def newest_heads(ledger: Ledger, *conditions: ColumnElement[bool], limit: int) -> list[RunRow]:
    """Each report ends where its cases would start."""
    return [_head(run) for run in each_newest(ledger, *conditions, limit=limit)]


def _head(run: RunRow) -> RunRow:
    end = run.report.find(_CASES_START[run.kind]) if run.report and run.kind in _CASES_START else -1
    return replace(run, report=run.report[:end] + "}") if run.report and end > 0 else run
