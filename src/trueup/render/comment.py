"""Markdown that fits in a pull request's comment."""

from trueup.domain.reports.base import Report
from trueup.render import markdown
from trueup.render.document import Document, Table, Words, without_pictures
from trueup.render.footer import footer

# GitHub takes 65,536 characters, the least of the large forges. The rest is room for a line of the poster's own.
MOST_BYTES = 64_000
_OUTCOMES = {0: "passed", 1: "failed", 3: "is unmeasured", 4: "was cut short"}


def write(report: Report, document: Document) -> str:
    """A long report is cut between blocks or rows, and still says how it came out."""
    if _size(whole := markdown.write(document)) <= MOST_BYTES:
        return whole
    said = f"The rest is too long for a comment: --json has it all. As a whole, the run {_OUTCOMES[report.exit_code]}."
    ending = markdown.write([Words(said), *footer(report.model_copy(update={"notes": []}))])
    kept, room = [], MOST_BYTES - _size(ending)
    for block in without_pictures(document):
        text = markdown.write([block]) + "\n"
        if _size(text) > room:
            rows = text.encode()[: room - 1].decode(errors="ignore").split("\n")[:-1]
            if isinstance(block, Table) and len(rows) > 2:
                kept.append("\n".join(rows) + "\n\n")
            break
        kept.append(text)
        room -= _size(text)
    return "".join(kept) + ending


def _size(text: str) -> int:
    return len(text.encode())
