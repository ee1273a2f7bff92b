"""A skill's file, and the files that it refers to."""

import re
from collections.abc import Collection
from os import PathLike
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.scenarios import Skill
from trueup.read.front_matter import split_front_matter
from trueup.read.text import read_text

_MENTION = re.compile(r"\]\(<?([^)>#]+)|([\w./-]+\.\w+)")
_NAME = re.compile(r"[^\W_]+(-[^\W_]+)*")
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024


def skill_path(target: str | PathLike[str]) -> Path:
    path = Path(target)
    return path / "SKILL.md" if path.is_dir() else path


def parse_skill(text: str, path: Path, withheld: Collection[Path] = ()) -> tuple[Skill, list[str]]:
    """The skill, and remarks that need not stop a run. No file among `withheld` counts as a reference."""
    settings, body = split_front_matter(text, str(path))
    if not (body := body.strip()):
        raise InputError(f"{path}: holds no instructions")
    paragraphs = (re.sub(r"(?m)^#.*", "", part).strip() for part in body.split("\n\n"))
    description = str(settings.get("description") or "").strip()
    references, remarks = _references(path, body, withheld)
    if path.name == "SKILL.md":
        remarks += _off_specification(str(settings.get("name") or ""), description, path)
    return Skill(text, description or next(filter(None, paragraphs), body), body, references), remarks


def _references(path: Path, body: str, withheld: Collection[Path]) -> tuple[dict[str, str], list[str]]:
    """The text files under `references/`, and any other in the skill's folder that its body names."""
    folder = path.resolve().parent
    named = [folder / (link or word).strip() for link, word in _MENTION.findall(body)]
    bundled = sorted(folder.glob("references/**/*")) if path.name == "SKILL.md" else []
    barred = {file.resolve() for file in (path, *withheld)}
    references, remarks = {}, []
    for file in dict.fromkeys(file.resolve() for file in (*bundled, *named) if _is_file(file)):
        parts = file.relative_to(folder).parts if file.is_relative_to(folder) else ("..",)
        if file in barred or parts[0] == "evals" or any(part.startswith(".") for part in parts):
            continue
        try:
            references["/".join(parts)] = read_text(file)
        except InputError:
            remarks.append(f"{'/'.join(parts)} is not text, so no executor was given it.")
    return references, remarks


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # A long link is too long for a file name.
        return False


def _off_specification(name: str, description: str, path: Path) -> list[str]:
    well_formed = _NAME.fullmatch(name) and name == name.lower() and len(name) <= _LONGEST_NAME
    faults = {
        f"its name should be up to {_LONGEST_NAME} lower-case letters, digits and single hyphens": not well_formed,
        "its name should be that of its folder": well_formed and name != path.resolve().parent.name,
        f"it needs a description of up to {_LONGEST_DESCRIPTION:,} characters": not description
        or len(description) > _LONGEST_DESCRIPTION,
    }
    return [f"Agents may not load {path}: {fault}." for fault, present in faults.items() if present]
