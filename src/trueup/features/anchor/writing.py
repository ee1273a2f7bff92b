"""Writes anchor files. A reading is only ever added."""

import re
from pathlib import Path
from typing import Any

import yaml

from trueup.domain.anchor import Anchor, AnchorReading
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.read.anchors import FOLDER, parse_anchor
from trueup.read.saving import save_text
from trueup.read.text import read_text

_PREAMBLE = "# score = out_of * sum(weight * score) / sum(weight * out_of) over the entries, then the lowest cap.\n"
_LONGEST_NAME = 80


def anchor_path(root: Path, rubric: str | None, name: str) -> Path:
    return root / FOLDER / (_file_name(rubric) if rubric else "") / f"{_file_name(name)}.yaml"


def _file_name(name: str) -> str:
    """An id may hold anything. One that had to be altered gains a hash, so that two never share a file."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", name.casefold()).strip("-")[:_LONGEST_NAME]
    return plain if plain == name else f"{plain or 'anchor'}-{digest(name)[:6]}"


def add_reading(path: Path, anchor: Anchor, reading: AnchorReading) -> None:
    """An existing file is appended to, which keeps its comments."""
    if path.exists():
        text = read_text(path).rstrip("\n") + "\n"
    else:
        head = anchor.model_dump(mode="json", exclude_defaults=True)
        text = f"{_PREAMBLE}{_dumped(head)}readings:\n"
    item = reading.model_dump(mode="json", exclude_defaults=True)
    item["entries"] = [
        {"name": e.name, "score": e.score, "out_of": e.out_of} | its
        for e, its in zip(reading.entries, item["entries"], strict=True)
    ]
    indent = re.search(r"^readings:.*\n(?:\s*(?:#.*)?\n)*( *)- ", text, re.MULTILINE)
    text += re.sub(r"(?m)^(?=.)", indent[1] if indent else "", _dumped([item]))
    try:
        written = parse_anchor(text, path)
    except InputError:
        written = None
    if not written or written.readings != (*anchor.readings, reading):
        raise InputError(f"{path}: a reading can be added only where the list of `readings:` ends the file")
    save_text(path, text)


def _dumped(document: Any) -> str:
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=120)
