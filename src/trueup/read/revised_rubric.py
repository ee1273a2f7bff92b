"""Writes a revised rubric in the place of an older one."""

import re
from pathlib import Path

from trueup.domain.rubric import Rubric
from trueup.read.documents import DOCUMENT_ENDINGS
from trueup.read.rubric import rubric_text
from trueup.read.text import file_type

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=(?:\s*#.*\n)*\s*[\w-]+:)(?s:(.*?\n))---[ \t]*\n")
_SETTING = re.compile(r"(?m)^(?:#.*\n)*([\w-]+):.*\n(?:(?:[ \t-].*)?\n)*")


def revised_text(rubric: Rubric, older: str, path: Path) -> str:
    """What other tools keep in the front matter stays as it was written."""
    text = rubric_text(rubric, path)
    block = None if file_type(path) in DOCUMENT_ENDINGS else _FRONT_MATTER.match(older)
    written = _FRONT_MATTER.match(text)
    ours = set(Rubric.model_fields) - {"name"} | {
        found[1] for found in _SETTING.finditer(written[1] if written else "")
    }
    theirs = "".join(
        found[0] for found in _SETTING.finditer(block[1] if block else "") if found[1].casefold() not in ours
    )
    if not theirs:
        return text
    return text.replace("---\n", f"---\n{theirs}", 1) if written else f"---\n{theirs}---\n{text}"
