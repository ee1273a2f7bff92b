"""A workspace's members."""

from trueup.domain.reports.members import MembersReport
from trueup.render.document import Command, Document, Table, Words


def view(report: MembersReport) -> Document:
    if not report.members:
        return [
            Words("This workspace has no members: it belongs to whoever runs a command in it."),
            Command("To require a token", "trueup member add YOUR_NAME"),
        ]
    rows = [
        [
            m.name,
            m.role,
            m.kind,
            f"{m.added[:10]} by {m.added_by}",
            f"revoked {m.revoked[:10]}" if m.revoked else "valid",
        ]
        for m in report.members
    ]
    blocks: Document = [Table(rows, ("name", "role", "kind", "added", "token"))]
    if report.token:
        purpose = f"The token is shown only now. {report.members[0].name} signs in with"
        blocks.append(Command(purpose, f"export TRUEUP_TOKEN={report.token}"))
    return blocks
