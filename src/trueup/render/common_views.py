"""The reports that any command may give: what a run would cost, and which files were written."""

import json

from trueup.domain.report import CostReport, FirstRequest, Written
from trueup.render.blocks import Command, Document, Heading, Table, Verbatim, Words
from trueup.render.numbers import money, whole


def cost_view(report: CostReport) -> Document:
    rows = [[c.judge, whole(c.calls), whole(c.reused), money(c.usd), money(c.most_usd)] for c in report.estimates]
    table = Table(rows, ("judge", "calls", "in the ledger", "about", "at the very most"))
    return [
        Heading("Dry run: nothing was sent"),
        table if rows else Words("This run makes no calls."),
        *(
            Words(f"{c.judge} is asked only where the judges before it differ: its row is for differing every time.")
            for c in report.estimates
            if c.if_split
        ),
        *_requests(report),
    ]


def _requests(report: CostReport) -> Document:
    """Judges that are sent the same are named together."""
    sent: dict[str, tuple[FirstRequest, list[str]]] = {}
    for cost in report.estimates:
        if cost.request:
            sent.setdefault(cost.request.model_dump_json(), (cost.request, []))[1].append(cost.judge)
    blocks: Document = []
    for request, judges in sent.values():
        blocks.append(Heading(f"The first request to {', '.join(judges)}, for the case {request.case}"))
        blocks += [Verbatim(message["content"], message["role"]) for message in request.messages]
        if request.reply_schema:
            blocks.append(Verbatim(json.dumps(request.reply_schema), "the reply's schema"))
    return blocks


def written_view(report: Written) -> Document:
    blocks: Document = [Words(f"Wrote {path}") for path in report.files]
    return [*blocks, Command("Next", report.next)] if report.next else blocks
