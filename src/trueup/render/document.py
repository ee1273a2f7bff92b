"""The few blocks that every report is made of. All their text is plain: each writer escapes it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Tone = Literal["plain", "good", "bad", "unsure", "quiet", "strong"]

# Control characters can drive a terminal, and direction overrides can disguise text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def sentence(text: str) -> str:
    """A command at its end gets no full stop, which would be copied with it."""
    ends = text.endswith((".", "?", "!")) or ": trueup " in text
    return text[:1].upper() + text[1:] + ("" if ends else ".")


@dataclass(frozen=True)
class Words:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Link(Words):
    """Words that lead to one of the server's pages, and elsewhere are only words."""

    address: str = field(kw_only=True)


Cell: TypeAlias = str | Words


def words(cell: Cell) -> Words:
    return Words(cell) if isinstance(cell, str) else cell


@dataclass(frozen=True)
class Heading:
    text: str
    badge: Words | None = None
    """The answer, such as READY."""


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[Cell]]
    header: Sequence[str]
    show_header: bool = True
    """False where the rows explain themselves. Formats whose tables need a header show it anyway."""


@dataclass(frozen=True)
class Command:
    """Something for the user to run next."""

    purpose: str
    line: str


@dataclass(frozen=True)
class Verbatim:
    """Text whose lines and spacing matter: a case, a diff."""

    text: str
    title: str = ""
    aligned: bool = False
    """It is set in columns, which wrapping would break."""


@dataclass(frozen=True)
class Picture:
    """A block that only HTML can show. The kinds are in `pictures`."""

    plain: Sequence["Block"] = field(default=(), kw_only=True)
    """What the other writers print in its place."""


PlainBlock: TypeAlias = Words | Heading | Table | Command | Verbatim
Block: TypeAlias = PlainBlock | Picture
Document: TypeAlias = list[Block]


def without_pictures(document: Sequence[Block]) -> list[PlainBlock]:
    return [
        plain
        for block in document
        for plain in (without_pictures(block.plain) if isinstance(block, Picture) else [block])
    ]
