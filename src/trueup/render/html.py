"""A document as one self-contained file. The server's pages are made from the same templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from trueup.render import numbers
from trueup.render.blocks import Block, Document, Figure, Heading, Richer, Words, printable, sentence, words
from trueup.render.checks import check_rows


@dataclass
class Section:
    heading: Heading | None
    blocks: list[Block] = field(default_factory=list)

    @property
    def groups(self) -> list[tuple[bool, list[Block]]]:
        """Runs of figures and runs of other blocks, and for each which it is."""
        return [(drawn, list(run)) for drawn, run in groupby(self.blocks, lambda block: isinstance(block, Figure))]


def write(document: Document) -> str:
    title = next((section.heading.text for section in _sections(document) if section.heading), "Report")
    style = (files("trueup.render") / "static" / "style.css").read_text(encoding="utf-8")
    return environment().get_template("report.html").render(document=document, title=title, style=style) + "\n"


@cache
def environment(*packages: str) -> Environment:
    """Escapes every value. The templates of `packages` come before the shared ones."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "trueup.render")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    styles = (numbers.decimal, numbers.percent, numbers.whole, numbers.money, numbers.counted)
    templates.filters.update({style.__name__: style for style in styles})
    templates.filters.update(words=words, sentence=sentence, minute=_minute, kind=lambda block: type(block).__name__)
    templates.globals.update(check_rows=check_rows, sections=_sections, Words=Words, served=bool(packages))
    return templates


def _sections(document: Sequence[Block]) -> list[Section]:
    sections = [Section(None)]
    for block in (part for its in document for part in (its.blocks if isinstance(its, Richer) else [its])):
        if isinstance(block, Heading):
            sections.append(Section(block))
        else:
            sections[-1].blocks.append(block)
    return [section for section in sections if section.heading or section.blocks]


def _minute(time: str) -> str:
    return f"{time[:16].replace('T', ' ')} UTC"
