"""The YAML settings at the top of a Markdown file."""

import re
from typing import Any

from trueup.read.documents import load_yaml

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_STARTS_WITH_KEY = re.compile(r"(\s*#.*\n)*\s*[\w-]+:")
_SKILL_PROSE = re.compile(r"^(description|argument-hint):[ \t]+([^\s\"'|>].*(?:\n[ \t]+\S.*)*)", re.MULTILINE)


def front_matter(text: str) -> re.Match[str] | None:
    """Its first group holds the settings. Prose between two horizontal rules is not front matter."""
    block = FRONT_MATTER.match(text)
    return block if block and (not block[1] or _STARTS_WITH_KEY.match(block[1])) else None


def split_front_matter(text: str, source: str) -> tuple[Any, str]:
    """The settings, and the text after them."""
    if not (block := front_matter(text)):
        return {}, text
    # Agents take the rest of a line as its value, so a skill's description often holds a colon that YAML would refuse.
    quoted = _SKILL_PROSE.sub(lambda line: "{}: '{}'".format(line[1], line[2].replace("'", "''")), block[1] or "")
    return load_yaml(quoted, source, text.count("\n", 0, max(block.start(1), 0)) + 1) or {}, text[block.end() :]
