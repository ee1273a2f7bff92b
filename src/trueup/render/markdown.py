"""A document as Markdown, in which users' text can be no link, mention, tag or formatting."""

import re

from trueup.domain.report import Report
from trueup.render.blocks import (
    Cell,
    Command,
    Document,
    Heading,
    PlainBlock,
    Table,
    Words,
    printable,
    without_pictures,
    words,
)
from trueup.render.footer import footer

_SPECIAL = re.compile(r"[\\`*\[|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=^\d)[.)](?= )")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Forges turn these into mentions and links even when escaped, but not across an invisible character.
_AUTOLINKED = re.compile(r"@(?=\w)|:(?=//)|\bwww(?=\.)|#(?=\d)")


def write(document: Document) -> str:
    return "\n\n".join(map(_block, without_pictures(document))) + "\n"


def _escaped(cell: Cell) -> str:
    text = " ".join(printable(words(cell).text).split())
    text = _SPECIAL.sub(r"\\\g<0>", _AUTOLINKED.sub("\\g<0>\u200b", text))
    return re.sub("[&<>]", lambda match: _ENTITIES[match[0]], text)


def _fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", text)), default=0))


def _block(block: PlainBlock) -> str:
    match block:
        case Words():
            return _escaped(block)
        case Heading(text, badge):
            return f"### {_escaped(text)}" + (f": {_escaped(badge)}" if badge else "")
        case Command(purpose, line):
            fence, gap = _fence(line, 1), " " * ("`" in line)
            return f"{purpose}: {fence}{gap}{' '.join(printable(line).split())}{gap}{fence}"
        case Table(rows, header):
            lines = [map(_escaped, header), ["---"] * len(header), *(map(_escaped, row) for row in rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case _:
            fence = _fence(block.text, 3)
            return (f"{_escaped(block.title)}:\n" if block.title else "") + f"{fence}\n{printable(block.text)}\n{fence}"


# GitHub takes 65,536 characters, the least of the large forges. The rest is room for a line of the poster's own.
MOST_BYTES = 64_000
_OUTCOMES = {0: "passed", 1: "failed", 3: "is unmeasured", 4: "was cut short"}


def write_comment(report: Report, document: Document) -> str:
    """A long report is cut between blocks or rows, and still says how it came out."""
    if _size(whole := write(document)) <= MOST_BYTES:
        return whole
    said = f"The rest is too long for a comment: --json has it all. As a whole, the run {_OUTCOMES[report.exit_code]}."
    ending = write([Words(said), *footer(report.model_copy(update={"notes": []}))])
    kept, room = [], MOST_BYTES - _size(ending)
    for block in without_pictures(document):
        text = write([block]) + "\n"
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
