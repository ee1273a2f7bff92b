"""Rubric files: text or Markdown with optional front matter, YAML or JSON."""

import json
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from trueup.domain.criterion import TOP, Criterion
from trueup.domain.digest import digest_bytes
from trueup.domain.errors import InputError, suggestion
from trueup.domain.names import slug
from trueup.domain.rubric import NOT_SETTINGS, Rubric
from trueup.read.documents import DOCUMENT_ENDINGS, FRONT_MATTER, YAML_ENDINGS, load_document, split_front_matter
from trueup.read.prompt_files import marked_messages, prompt_settings
from trueup.read.text import file_type, read_text

RubricSource: TypeAlias = str | PathLike[str] | Mapping[str, Any] | Rubric

SETTINGS = frozenset(Rubric.model_fields.keys() - set(NOT_SETTINGS))

_OF_A_SKILL = {"name", "text", "axes", "tiers", "guards", "columns", "by_entry", "raw", "origin"}
_SKILL_RUBRIC = re.compile(r"^#+ *LLM-as-(a-)?Judge Rubric", re.IGNORECASE | re.MULTILINE)
# Front matter that is not quite: under a title, never closed, in TOML or JSON, or with a slip in its first key.
# Prose has rules and such words too, so the value must be a setting's, and under a title a second rule must follow.
_RULE = r"(?:-{3,}|\+{3}|—-?)"
_STRAY_SETTINGS = re.compile(
    rf"\s*+(?P<title>(?:.+\n\s*+){{1,2}}?)??{_RULE}\s*\n(?:.*[:={{].*\n){{0,5}}?[{{ \"]*"
    r"(?P<key>classes|passing|scale|pass_at|pairwise|criteria|tiers|by_entry|raw|parse)\"? *[:=]"
    r"(?= *(?:[\[{]|(?i:true|false|yes|no|[\d.]+)?[ ,}]*$))"
    rf"(?(title)(?=(?:.*\n(?=.))+?{_RULE} *$))",
    re.MULTILINE,
)


def read_rubric(source: RubricSource) -> Rubric:
    if isinstance(source, Rubric):
        return source
    if isinstance(source, Mapping):
        return _with_code(Rubric.checked(dict(source), "the rubric"), Path())
    path = Path(source)
    return parse_rubric(read_text(path), path)


def parse_rubric(text: str, path: Path) -> Rubric:
    """`path` gives the format, the default name and the place in messages."""
    source = str(path)
    if file_type(path) in DOCUMENT_ENDINGS:
        document = load_document(text, path)
        prompt = prompt_settings(document)
        settings = _ours(_lowered(prompt, source), source) if prompt else _lowered(document, source)
    else:
        settings = _from_markdown(text, source)
        is_skill = path.name.casefold() == "skill.md" or _SKILL_RUBRIC.search(text)
        if is_skill and settings.keys() <= _OF_A_SKILL:
            # A skill's braces are those of its own paths and examples.
            settings = {"raw": False, **settings, "criteria": _skill_criteria(settings["text"])}
    return _with_code(Rubric.checked({"name": _default_name(path), **settings}, source), path.parent)


def rubric_text(rubric: Rubric, path: Path) -> str:
    """The text of a file at `path` that reads back as the same version of the rubric."""
    import yaml

    found_on_reading: dict[str, Any] = {"criteria": {"__all__": {"code_file", "code_hash"}}}
    found_on_reading |= dict.fromkeys(NOT_SETTINGS, True)
    settings = rubric.model_dump(mode="json", exclude_defaults=True, exclude=found_on_reading)
    if rubric.name == _default_name(path):
        settings.pop("name", None)
    if file_type(path) == ".json":
        return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"

    class Dumper(yaml.SafeDumper):
        def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
            value = value.removesuffix(".0") if tag.endswith(":float") else value
            tag = "tag:yaml.org,2002:int" if tag.endswith(":float") and value.lstrip("-").isdigit() else tag
            return super().represent_scalar(tag, value, "|" if "\n" in value else style)

    def dumped() -> str:
        return yaml.dump(settings, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=120)

    if file_type(path) in YAML_ENDINGS:
        return dumped()
    margins = rubric.origin.margins if rubric.is_template else ("", "\n")
    body = settings.pop("text", "").join(("", "") if rubric.raw or not rubric.text else margins)
    if settings:
        return f"---\n{dumped()}---\n{body}"
    return f"---\n---\n{body}" if FRONT_MATTER.match(body) or _STRAY_SETTINGS.match(body) else body


def _skill_criteria(text: str) -> list[Criterion]:
    """The first set of weighted dimensions that makes a whole. The judge is sent the full text, so a name will do."""
    from trueup.read.dimension_blocks import dimension_blocks

    blocks = [
        block
        for block in dimension_blocks(text)
        if len({slug(its.name) for its in block} - {""}) == len(block) > 1 and any(its.weight for its in block)
    ]
    # The names in a block of YAML are those that recorded verdicts carry.
    blocks.sort(key=lambda block: (abs(sum(its.weight for its in block) - 1) > 0.011, not block[0].from_yaml))
    question = "Score the dimension of this name, by the rules above."
    return [
        Criterion(name=slug(its.name), question=question, weight=its.weight, scale=(0, TOP))
        for block in blocks[:1]
        for its in block
    ]


def _default_name(path: Path) -> str:
    return path.resolve().parent.name if path.name == "SKILL.md" else path.stem


def _with_code(rubric: Rubric, folder: Path) -> Rubric:
    """Finds the file of each `python` criterion, without running it."""

    def found(criterion: Criterion) -> Criterion:
        if not criterion.python:
            return criterion
        module, _, function = criterion.python.rpartition(":")
        if not module or not function:
            raise InputError(f"{rubric.name}: write the criterion {criterion.name!r} as python: FILE.py:FUNCTION")
        file = folder / (module if module.endswith(".py") else module.replace(".", "/") + ".py")
        code_hash = digest_bytes(read_text(file).encode())[:16]
        return criterion.model_copy(update={"code_file": str(file.resolve()), "code_hash": code_hash})

    has_code = any(criterion.python for criterion in rubric.criteria)
    return rubric.changed(criteria=[found(criterion) for criterion in rubric.criteria]) if has_code else rubric


def _from_markdown(text: str, source: str) -> dict[str, Any]:
    front, body = split_front_matter(text, source)
    if body == text and (stray := _STRAY_SETTINGS.match(text)):
        raise InputError(
            f"{source}, line {stray[0].count(chr(10)) + 1}: {stray['key']!r} would be sent to the judge as prose. "
            "Start the file with a line of ---, then settings such as `classes: [a, b]`, then another ---."
        )
    settings = _ours(_lowered(front, source), source)
    if str(settings.get("raw")).casefold() in ("true", "yes", "on", "1"):
        return {"text": body} | settings  # Sent exactly as written.
    if not settings.keys() & {"raw", "messages", "text"} and (messages := marked_messages(body)):
        return settings | {"messages": messages}
    if "text" not in settings and (text := body.strip()):
        before, _, after = body.partition(text)
        settings["origin"] |= {"margins": (before, after)}
    return {"text": body.strip()} | settings


def _ours(given: dict[str, Any], source: str) -> dict[str, Any]:
    """Other tools keep their own keys beside ours, so only a near miss of ours is a fault."""
    unused = [key for key in given if key not in SETTINGS]
    for key in unused:
        if hint := suggestion(key, SETTINGS, cutoff=0.85):
            raise InputError(f"{source}: there is no setting {key!r}.{hint}")
    return {key: value for key, value in given.items() if key in SETTINGS} | {"origin": {"unused": unused}}


def _lowered(settings: Any, source: str) -> dict[str, Any]:
    if not isinstance(settings, dict):
        raise InputError(f"{source}: expected settings such as `text:` or `criteria:`")
    return {str(key).strip().casefold(): value for key, value in settings.items() if value is not None}
