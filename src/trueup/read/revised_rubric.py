"""Writes a revised rubric in the place of an older one."""

import re
from pathlib import Path

from trueup.domain.rubric import Rubric
from trueup.read.documents import DOCUMENT_ENDINGS
from trueup.read.front_matter import front_matter
from trueup.read.rubric import SETTINGS, rubric_text
from trueup.read.text import file_type

_SETTING = re.compile(r"(?m)^(?:#.*\n)*([\w-]+):.*\n(?:(?:[ \t-].*)?\n)*")


def revised_text(rubric: Rubric, older: str, path: Path) -> str:
    """What other tools keep in the front matter stays as it was written."""
    text = rubric_text(rubric, path)
    ours = SETTINGS - {"name"} | _settings(text).keys()
    held = {} if file_type(path) in DOCUMENT_ENDINGS else _settings(older)
    if not (theirs := "".join(lines for key, lines in held.items() if key.casefold() not in ours)):
        return text
    return text.replace("---\n", f"---\n{theirs}", 1) if front_matter(text) else f"---\n{theirs}---\n{text}"


def _settings(text: str) -> dict[str, str]:
    """From each key of the front matter to its lines."""
    block = front_matter(text)
    return {found[1]: found[0] for found in _SETTING.finditer((block and block[1]) or "")}
