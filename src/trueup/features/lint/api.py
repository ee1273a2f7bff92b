"""Lints rubric and anchor files, and places each problem on its line."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from trueup.checks.rubric.prose_anchors import prose_anchors
from trueup.domain.anchor import LintFault
from trueup.domain.errors import InputError
from trueup.features.lint.report import LintReport, Problem
from trueup.features.lint.rules import checklist_faults, coverage_faults, criteria_faults, dimension_faults
from trueup.read.anchors import FOLDER, anchor_files, is_anchor, parse_anchor
from trueup.read.checklist import Checklist, read_document
from trueup.read.dimension_blocks import dimension_blocks
from trueup.read.lines import line_of
from trueup.read.rubric import parse_rubric
from trueup.read.settings import read_settings
from trueup.read.text import file_type, read_text

_WARNINGS = ("no-axes", "dimension-count")
_STRUCTURED = (".json", ".yaml", ".yml")


def lint(files: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None) -> LintReport:
    """By default, the project's rubrics and anchors. One file that does not load does not stop the others."""
    given = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files or ())]
    found = (file for path in given or _of_the_project() for file in _files(path))
    paths = list(dict.fromkeys(Path(os.path.relpath(file)) for file in found))
    if not paths:
        raise InputError("there is nothing to lint: name a rubric, or set `rubric` in trueup.toml")
    problems = [
        Problem(
            file=path.as_posix(),
            line=line,
            severity="warning" if rule in _WARNINGS else "error",
            rule=rule,
            message=message,
        )
        for path in paths
        for line, rule, message in sorted(_lint(path), key=lambda its: its[0])
    ]
    failed = any(problem.severity == "error" for problem in problems)
    return LintReport(state="fail" if failed else "pass", files=[path.as_posix() for path in paths], problems=problems)


def _of_the_project() -> list[Path]:
    settings = read_settings(None)
    rubrics = filter(None, (settings.rubric, *(stage.rubric for stage in settings.stages.values())))
    return [*(settings.root / rubric for rubric in rubrics), *anchor_files(settings.root / FOLDER)]


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file")
    if not path.is_dir():
        return [path]
    inside = FOLDER in path.resolve().parts[-2:]
    anchors = [file for folder in ([path] if inside else path.rglob(FOLDER)) for file in anchor_files(folder)]
    files = sorted([*path.rglob("SKILL.md"), *anchors])
    return [file for file in files if not {".venv", "node_modules"} & set(file.relative_to(path).parts)]


def _lint(path: Path) -> Iterator[tuple[int, str, str]]:
    text = ""
    try:
        text = read_text(path)
        document = read_document(path) if file_type(path) in _STRUCTURED else None
        if is_anchor(document) and (anchor := parse_anchor(text, path)):
            yield from _placed(text, anchor.faults())
        elif document and "items" in document:
            yield from _placed(text, checklist_faults(Checklist.checked(document, str(path))))
        else:
            yield from _lint_rubric(text, path, in_markdown=document is None)
    except InputError as error:
        yield _invalid(str(error).removeprefix(str(path)), text)


def _lint_rubric(text: str, path: Path, in_markdown: bool) -> Iterator[tuple[int, str, str]]:
    rubric = parse_rubric(text, path)
    # Criteria that were read out of the prose are linted there, where they have their lines.
    if not in_markdown or re.search(r"(?im)\A\s*---(?:\n(?!---).*)*?\n(?:criteria|scale) *:", text):
        yield from _placed(text, criteria_faults(rubric))
    yield from _placed(text, coverage_faults(rubric))
    prose, offset = (text, 0) if in_markdown else (rubric.text, line_of(text, ("text",)))
    found = list(dimension_faults(prose, dimension_blocks(prose)))
    for anchor in prose_anchors(prose):
        found += [(anchor.section.line, rule, f"{anchor.name}: {message}") for rule, message in anchor.faults()]
    yield from ((min(max(1, line + offset), text.count("\n") + 1), rule, message) for line, rule, message in found)


def _placed(text: str, faults: Iterable[LintFault]) -> Iterator[tuple[int, str, str]]:
    return ((line_of(text, fault.place), fault.rule, fault.message) for fault in faults)


def _invalid(message: str, text: str) -> tuple[int, str, str]:
    """A reader's message starts with a line, or with the path to a setting, counted from 1."""
    if told := re.match(r", line (\d+): ", message):
        return int(told[1]), "invalid", message[told.end() :]
    setting = re.match(r": ([\w.]+): |: there is no setting '(\w+)'", message)
    steps = (setting[1] or setting[2]).split(".") if setting else []
    place = tuple(int(step) - 1 if step.isdecimal() else step for step in steps)
    return line_of(text, place) if place else 1, "invalid", message.removeprefix(": ")
