"""A workspace's reports as documents."""

from trueup.features.workspace.report import RUNS_SHOWN, Allowance, BarsReport, MembersReport, Share, SpendingReport
from trueup.render.blocks import Cell, Command, Document, Heading, Link, Offline, Richer, Table, Words
from trueup.render.numbers import counted, money, whole


def bars_view(report: BarsReport) -> Document:
    changes = [Words(change, "unsure") for change in report.loosened] or [Words("None is looser than before.")]
    return [Heading("Approved the bars in trueup.toml"), *changes]


def members_view(report: MembersReport) -> Document:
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


def spending_view(report: SpendingReport) -> Document:
    period = f"in {report.month}" if report.month else "in all"
    blocks: Document = [Heading(f"Spend {period}: {_cost(report.total)}"), _limit(report.limit)]
    for name, shares in (("stage", report.stages), ("judge", report.judges)):
        if any(share.name for share in shares):
            blocks += [_titled(name), _table(name, shares)]
    if report.runs:
        rows: list[list[Cell]] = [
            [_linked(str(run.name), run.kind), run.kind, whole(run.calls), _cost(run)]
            for run in report.runs[:RUNS_SHOWN]
        ]
        blocks += [_titled("run"), Table(rows, ("run", "kind", "calls", "cost"))]
    if (rest := report.run_count - RUNS_SHOWN) > 0:
        blocks.append(Offline(plain=[Words(f"--json also lists {counted(rest, 'other run')}.", "quiet")]))
    if not report.months:
        return [*blocks, Words("No call has been made here yet.")]
    return [*blocks, _titled("month"), _table("month", report.months)]


def _linked(run: str, kind: str) -> Cell:
    """A gate's report holds its verdict, which those who audit it must not come upon."""
    return run if kind == "gate" else Link(run, address=f"/runs/{run}")


def _titled(name: str) -> Richer:
    return Richer([Heading(f"By {name}")])


def _limit(limit: Allowance | None) -> Words:
    if limit is None:
        return Words("There is no monthly limit.", "quiet")
    aside = f", {money(limit.set_aside)} set aside for unfinished calls" if limit.set_aside else ""
    text = f"Monthly limit {money(limit.usd)}: {money(limit.spent)} spent this month{aside}, {money(limit.left)} left."
    return Words(text, "plain" if limit.left else "bad")


def _table(name: str, shares: list[Share]) -> Table:
    return Table([[s.name or f"no {name}", whole(s.calls), _cost(s)] for s in shares], (name, "calls", "cost"))


def _cost(share: Share) -> str:
    if share.unpriced_calls in (0, share.calls):
        return money(share.usd)
    return f"{money(share.priced_usd)} and {counted(share.unpriced_calls, 'call')} of unknown price"
