"""Rubric files: text or Markdown with optional front matter, YAML or JSON."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from trueup.domain.errors import InputError, suggestion
from trueup.domain.rubric import Rubric
from trueup.read.documents import load_json, load_yaml
from trueup.read.text import file_type, read_text

RubricSource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | Rubric

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_STARTS_WITH_KEY = re.compile(r"(\s*#.*\n)*\s*[\w-]+:")


def read_rubric(source: RubricSource) -> Rubric:
    if isinstance(source, Rubric):
        return source
    if isinstance(source, Mapping):
        return Rubric.checked(dict(source), "the rubric")
    path = Path(source)
    return parse_rubric(read_text(path), path)


def parse_rubric(text: str, path: Path) -> Rubric:
    """`path` gives the format, the default name and the place in messages."""
    source, ending = str(path), file_type(path)
    if ending in (".json", ".yaml", ".yml"):
        settings = _lowered((load_json if ending == ".json" else load_yaml)(text, source), source)
    else:
        settings = _from_markdown(text, source)
    name = path.resolve().parent.name if path.name == "SKILL.md" else path.stem
    return Rubric.checked({"name": name, **settings}, source)


def _from_markdown(text: str, source: str) -> dict[str, Any]:
    block = _FRONT_MATTER.match(text)
    # Prose between two horizontal rules is not front matter.
    if not block or (block[1] and not _STARTS_WITH_KEY.match(block[1])):
        return {"text": text.strip()}
    first_line = text.count("\n", 0, max(block.start(1), 0)) + 1
    given = _lowered(load_yaml(block[1] or "", source, first_line) or {}, source)
    # Other tools keep their own keys in front matter, so only a near miss of ours is a fault.
    for key in given.keys() - Rubric.model_fields.keys():
        if hint := suggestion(key, Rubric.model_fields, cutoff=0.85):
            raise InputError(f"{source}: there is no setting {key!r}.{hint}")
    settings = {key: value for key, value in given.items() if key in Rubric.model_fields}
    body = text[block.end() :]
    if str(settings.get("raw")).casefold() in ("true", "yes", "on", "1"):
        return {"text": body} | settings  # Sent exactly as written.
    return {"text": body.strip()} | settings


def _lowered(settings: Any, source: str) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise InputError(f"{source}: expected settings such as `text:` or `criteria:`")
    return {str(key).strip().casefold(): value for key, value in settings.items() if value is not None}
