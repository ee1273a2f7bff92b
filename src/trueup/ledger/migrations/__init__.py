"""Alembic scripts. They run only for a ledger that an earlier version wrote."""
