"""A Markdown text as its headed sections, with their line numbers."""

import re
from dataclasses import dataclass

_HEADING = re.compile(r"\s*(#{1,6})\s+(.*?)[\s#]*$")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_PROVENANCE = re.compile(r"change\s*log|provenance|(?:revision|version) history|^history$|see also", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    line: int
    level: int
    title: str
    body: str


@dataclass(frozen=True)
class Dimension:
    name: str
    weight: float
    """As written, except that 25% is 0.25."""
    line: int
    prose: str = ""
    from_yaml: bool = False


def sections(text: str) -> list[Section]:
    """Leaves out change logs and the like, with their subsections: those tell of the past and bind nothing."""
    lines, starts, fence = text.split("\n"), [(0, 0, "")], None
    for number, line in enumerate(lines, 1):
        if mark := _FENCE.match(line):
            fence = mark[1] if fence is None else None if mark[1].startswith(fence) else fence
        elif fence is None and (heading := _HEADING.match(line)):
            starts.append((number, len(heading[1]), heading[2]))
    found, past = [], None
    for (number, level, title), (end, _, _) in zip(starts, [*starts[1:], (len(lines) + 1, 0, "")], strict=True):
        if past is None or level <= past:
            past = level if level > 1 and _PROVENANCE.search(title) else None
        if past is None:
            found.append(Section(number, level, title, "\n".join(lines[number : end - 1])))
    return found
