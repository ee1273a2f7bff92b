"""Runs for a list. Some reports end in a row for each case, which a list has no use for and would wait long for."""

from dataclasses import replace

from sqlalchemy import ColumnElement, select

from trueup.ledger.database import Ledger
from trueup.ledger.runs import RunRow
from trueup.ledger.schema.judging import runs

# Stored reports are compact JSON, in which no string holds a bare quote. Every field from these on has a default.
_CASES_START = {"comparison": ',"fixtures":', "verdicts": ',"verdicts":['}


def newest_heads(ledger: Ledger, *conditions: ColumnElement[bool], limit: int) -> list[RunRow]:
    """Each report ends where its cases would start."""
    query = select(runs).where(*conditions).order_by(runs.c.started.desc()).limit(limit)
    with ledger.reading() as connection:
        return [_head(RunRow(**row)) for row in connection.execute(query).mappings()]


def _head(run: RunRow) -> RunRow:
    end = run.report.find(_CASES_START[run.kind]) if run.report and run.kind in _CASES_START else -1
    return replace(run, report=run.report[:end] + "}") if run.report and end > 0 else run
