"""The few blocks that every report is made of. All their text is plain: each writer escapes it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from trueup.domain.report import Check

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


@dataclass(frozen=True)
class Axis:
    start: float = 0
    end: float = 1

    def at(self, value: float) -> float:
        """How far along the value lies, from 0 to 100."""
        return round(100 * min(1, max(0, (value - self.start) / (self.end - self.start))), 2)


@dataclass(frozen=True)
class Gauge:
    """An estimate and its interval, against a target and a floor."""

    axis: Axis
    value: float
    low: float | None
    high: float | None
    caption: str
    target: float | None = None
    floor: float | None = None
    wanted: tuple[float, float] | None = None
    """The values that meet the target."""


@dataclass(frozen=True)
class Richer(Picture):
    """Blocks that a page has room for."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Served(Picture):
    """A block for the server's pages alone."""

    block: Block


@dataclass(frozen=True)
class Offline(Picture):
    """Its plain blocks stand everywhere but on the server's pages."""


@dataclass(frozen=True)
class Folded(Picture):
    """Documents of one heading each, which open at a click."""

    documents: Sequence[Document]


@dataclass(frozen=True)
class Checks(Picture):
    checks: Mapping[str, Check]


@dataclass(frozen=True)
class Figure(Picture):
    """A small picture with a title. Neighbours stand side by side."""

    title: str
    legend: str


@dataclass(frozen=True)
class Interval:
    name: Cell
    figure: str
    gauge: Gauge
    tone: Tone = "plain"


@dataclass(frozen=True)
class Intervals(Figure):
    rows: Sequence[Interval]


@dataclass(frozen=True)
class Matrix(Figure):
    classes: Sequence[str]
    counts: Sequence[Sequence[int]]
    address: str
    """The server's page of these cases, to which a cell adds its label and verdict."""


@dataclass(frozen=True)
class Histogram(Figure):
    bands: Sequence[str]
    ticks: Sequence[tuple[float, str]]
    series: Sequence[tuple[Words, Sequence[int]]]

    @property
    def tallest(self) -> int:
        return max(1, *(count for _, counts in self.series for count in counts))


@dataclass(frozen=True)
class Dot:
    """Its place is from 0 to 100 along each axis."""

    mark: str
    caption: str
    x: float
    y: float
    low: float
    high: float
    tone: Tone


@dataclass(frozen=True)
class Scatter(Figure):
    dots: Sequence[Dot]
    across: Sequence[tuple[float, str]]
    up: Sequence[tuple[float, str]]
    target: float | None


@dataclass(frozen=True)
class GridRow:
    name: str
    about: str
    arms: Sequence[Sequence[str | None]]
    """For each arm, the class of each trial."""
    outcome: Words


@dataclass(frozen=True)
class Grid(Picture):
    arms: Sequence[str]
    classes: Sequence[str]
    rows: Sequence[GridRow]


@dataclass(frozen=True)
class Diff(Picture):
    text: str

    @classmethod
    def of(cls, text: str) -> "Diff":
        return cls(text, plain=[Verbatim(text)])


Marked = Sequence[tuple[str, bool]]
"""A text in pieces, and for each whether it is highlighted."""


@dataclass(frozen=True)
class Judged(Picture):
    """A case's texts, beside what the judge said of it."""

    texts: Mapping[str, Marked]
    reason: str | None
    findings: Sequence[tuple[str, str | None]]
    """Each message, with its quote."""
