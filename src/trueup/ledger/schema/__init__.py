"""The ledger's tables, as the newest migration leaves them. Times are ISO text in UTC."""

from trueup.ledger.schema import enforcing, judging, labelling, workspace
from trueup.ledger.schema.base import metadata

__all__ = ["REVISION", "enforcing", "judging", "labelling", "metadata", "workspace"]

REVISION = "0001"
