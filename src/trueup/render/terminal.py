"""A document for a terminal."""

import io
from collections.abc import Iterator

from rich import table as rich_table
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from trueup.render.blocks import (
    Cell,
    Command,
    Document,
    Heading,
    PlainBlock,
    Table,
    Verbatim,
    Words,
    printable,
    without_pictures,
    words,
)

_STYLES = {"plain": "", "good": "green", "bad": "red", "unsure": "yellow", "quiet": "dim", "strong": "bold"}
_WIDTH_IN_A_FILE = 160


def show(document: Document) -> None:
    console = Console()
    if console.is_terminal or console.is_jupyter:
        with console:  # One write, and one output cell in a notebook.
            for part in _spaced(document):
                console.print(part, soft_wrap=isinstance(part, Text) and not console.is_terminal)
    else:
        print(write(document), end="")


def write(document: Document) -> str:
    written = io.StringIO()
    console = Console(
        file=written, width=_WIDTH_IN_A_FILE, color_system=None, force_jupyter=False, force_terminal=False
    )
    for part in _spaced(document):
        if isinstance(part, Text) and "\t" not in part.plain:  # Nothing to lay out, and a long report has many.
            written.write(part.plain + "\n")
        else:
            console.print(part, soft_wrap=isinstance(part, Text))
    return "".join(line.rstrip() + "\n" for line in written.getvalue().splitlines())


def _spaced(document: Document) -> Iterator[RenderableType]:
    blocks = without_pictures(document)
    for before, block in zip([None, *blocks], blocks, strict=False):
        runs_on = any(isinstance(before, k) and isinstance(block, k) for k in (Words, Command, Verbatim))
        if before and not runs_on:
            yield Text()
        yield from _parts(block)


def _text(cell: Cell) -> Text:
    return Text(printable(words(cell).text), _STYLES[words(cell).tone])


def _parts(block: PlainBlock) -> Iterator[RenderableType]:
    match block:
        case Words():
            yield _text(block)
        case Heading(text, badge):
            title = _text(Words(text, "strong"))
            yield Text.assemble(title, "    ", _text(badge), style="bold") if badge else title
        case Command(purpose, line):
            yield Text.assemble(f"{purpose}: ", (printable(line), "cyan"))
        case Table(rows, header, show_header):
            grid = rich_table.Table(box=None, show_header=show_header, header_style="dim", pad_edge=False)
            for name in header:
                grid.add_column(_text(name), overflow="fold")
            for row in rows:
                grid.add_row(*map(_text, row))
            yield Padding.indent(grid, 2)
        case _:
            if block.title:
                yield _text(Words(f"  {block.title}", "quiet"))
            yield _text("    " + block.text.replace("\n", "\n    "))
