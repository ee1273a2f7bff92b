"""The working folder's ledger, on whichever database the tests use."""

from contextlib import closing
from pathlib import Path

from sqlalchemy import text

from trueup.ledger import schema
from trueup.ledger.database import Ledger


def sql(statement):
    with closing(Ledger(Path.cwd())) as ledger, ledger.writing() as connection:
        result = connection.execute(text(statement))
        return [tuple(row) for row in result] if result.returns_rows else None


def everything_recorded():
    return [f"{table} {row}" for table in schema.metadata.tables for row in sql(f"SELECT * FROM {table} ORDER BY 1")]
