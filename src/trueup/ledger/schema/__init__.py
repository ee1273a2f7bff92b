"""The ledger's tables, as the newest migration leaves them. Times are ISO text in UTC."""

from trueup.ledger.schema import enforcing, judging, workspace
from trueup.ledger.schema.base import metadata

__all__ = ["REVISION", "enforcing", "judging", "metadata", "workspace"]

REVISION = "0001"
