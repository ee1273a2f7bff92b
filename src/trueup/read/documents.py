"""JSON and YAML documents, with faults placed by line."""

import json
import re
from pathlib import Path
from typing import Any

from trueup.domain.errors import InputError, shown
from trueup.domain.limits import TOO_DEEP, too_deep
from trueup.read.slips import not_valid
from trueup.read.text import file_type

YAML_ENDINGS = (".yaml", ".yml")
DOCUMENT_ENDINGS = (".json", *YAML_ENDINGS)
_NEAR = 12


def load_document(text: str, path: Path) -> Any:
    return (load_yaml if file_type(path) in YAML_ENDINGS else load_json)(text, str(path))


class _RepeatedKeyError(Exception):
    """An object gives one key two values, of which a parser would keep either."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if repr(value) != repr(fields[name]):
                raise _RepeatedKeyError(name)
    return fields


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_object)


def load_json(text: str, source: str, first_line: int = 1) -> Any:
    try:
        document = _DECODER.decode(text)
    except _RepeatedKeyError as error:
        place = source if "\n" in text.strip() else f"{source}, line {first_line}"
        raise InputError(f"{place}: {shown(error)} is given twice in one object, with different values") from None
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        near = text[max(error.pos - _NEAR, 0) : error.pos + 4]
        cause = "several values need a line each, or a list around them" if error.msg == "Extra data" else error.msg
        message = not_valid("JSON", f"{cause} (column {error.colno})", near)
        raise InputError(f"{source}, line {line}: {message}") from None
    except RecursionError:
        raise InputError(f"{source}, line {first_line}: {TOO_DEEP}") from None
    except ValueError:
        raise InputError(f"{source}, line {first_line}: a number is too long") from None
    if too_deep(document, text):
        raise InputError(f"{source}, line {first_line}: {TOO_DEEP}")
    return document


def load_yaml(text: str, source: str, first_line: int = 1) -> Any:
    """Every scalar stays text, so that `no` and `007` are what they look like."""
    from trueup.read import yaml_text  # PyYAML is imported only for YAML.

    return yaml_text.load(text, source, first_line)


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
