"""A workspace's members, and what a command changed about them."""

from pydantic import Field

from trueup.domain.access import Kind, Role
from trueup.domain.reports.base import Part, Report


class Member(Part):
    name: str
    role: Role
    kind: Kind
    added: str
    added_by: str
    revoked: str | None = None


class MembersReport(Report):
    """It is never saved, since it may hold a token."""

    kind: str = "members"
    members: list[Member] = Field(default_factory=list)
    token: str | None = Field(default=None, repr=False)
    """A token that was just made. It cannot be shown again."""


REPORT = MembersReport
