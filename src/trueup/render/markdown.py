"""A document as Markdown, in which users' text can be no link, mention, tag or formatting."""

import re

from trueup.render.document import (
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
