"""What a run would cost."""

from trueup.domain.reports.cost import CostReport
from trueup.render.document import Document, Heading, Table, Words
from trueup.render.numbers import money, whole


def view(report: CostReport) -> Document:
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
    ]
