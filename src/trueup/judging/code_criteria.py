"""Criteria that run in code. They cost nothing, and are never sent to a model."""

import importlib.util
import json
import re
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from importlib.machinery import SourceFileLoader
from typing import Any

from trueup.domain.case import Case, as_text
from trueup.domain.criterion import Criterion
from trueup.domain.errors import InputError, shown
from trueup.domain.judgment import Finding, Judgment, no_verdict
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS
from trueup.judging.entries import judged_parts
from trueup.judging.replies.criteria import Answer, answer_of, finding_for
from trueup.judging.rubric_math import all_met
from trueup.judging.view import View, visible, with_own_names

ADDRESS = re.compile(
    r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|(?:https?://|www\.)[^\s<>\"'`)\]]*[^\s<>\"'`)\].,;:!?*]"
    r"|(?<![\w.@-])(?:[a-z\d-]+\.)+(?:(?:com|org|net|io|edu|gov|example)\b|[a-z]{2,}(?=/\w))(?:/[\w/#?=&%.-]*[\w/])?",
    re.IGNORECASE,
)
NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
_LIST_MARK = re.compile(r"^\s*\d+[.)](?=\s)|\[\d+\]", re.MULTILINE)
_SOURCES = ("input", "context", "references")


def required_checks(rubric: Rubric, case: Case) -> Judgment | None:
    """The outcome of the tests that can fail work on their own, with no judge. None where the rubric has none."""
    required = [c for c in rubric.criteria if c.deterministic and rubric.requires(c)]
    parts = [with_own_names(part, rubric) for part in judged_parts(visible(case, rubric), rubric)]
    return all_met(rubric, [{c.name: _answer(c, view) for c in required} for view in parts]) if required else None


def run_tests(rubric: Rubric, view: View) -> dict[str, Answer]:
    named = with_own_names(view, rubric)
    return {criterion.name: _answer(criterion, named) for criterion in rubric.criteria if criterion.deterministic}


def require_runnable(rubric: Rubric) -> None:
    for criterion in rubric.criteria:
        if criterion.python:
            _function(criterion.python, criterion.code_file, criterion.code_hash)


def _answer(criterion: Criterion, view: View) -> Answer:
    findings = tuple(_faults(criterion, view))
    if criterion.python:
        function = _function(criterion.python, criterion.code_file, criterion.code_hash)
        try:
            findings += tuple(finding_for(criterion, message) for message in _messages(function(dict(view))))
        except (Exception, SystemExit) as error:
            return answer_of(no_verdict("error", f"{type(error).__name__}: {error}"), criterion)
    reason = " ".join(dict.fromkeys(finding.message for finding in findings)) or None
    return answer_of(Judgment(FAIL if findings else PASS, reason=reason), criterion, findings)


def _faults(criterion: Criterion, view: View) -> Iterator[Finding]:
    column = criterion.column.strip().casefold()
    text = as_text(view.get(column, view.get("files", "") if column == "output" else ""))
    for wanted in criterion.contains:
        if wanted.casefold() not in text.casefold():
            yield finding_for(criterion, f"The {column} lacks {shown(wanted)}.")
    if criterion.pattern and not re.search(criterion.pattern, text):
        yield finding_for(criterion, f"Nothing in the {column} matches {criterion.pattern}")
    banned = [f"(?i){re.escape(unwanted)}" for unwanted in criterion.not_contains]
    for pattern in filter(None, (*banned, criterion.not_pattern)):
        for match in re.finditer(pattern, text):
            yield finding_for(criterion, f"The {column} holds {shown(match[0])}.", match)
    if criterion.valid_json and not _is_json(text):
        yield finding_for(criterion, f"The {column} is not valid JSON.")
    if criterion.holds_reference and not _holds_reference(text, view.get("references", "")):
        yield finding_for(criterion, f"The {column} holds none of the references.")
    for kind in criterion.in_context:
        find = _addresses if kind == "addresses" else _numbers
        known = {key for name in _SOURCES if name != column for key, _ in find(as_text(view.get(name, "")))}
        for key, match in find(text):
            if key not in known and not (kind == "addresses" and any(_within(key, its) for its in known)):
                yield finding_for(criterion, f"{shown(match[0])} is not in the context.", match)


def _addresses(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for match in ADDRESS.finditer(text):
        yield re.sub(r"^(https?://)?(www\.)?", "", match[0].casefold()).rstrip("/"), match


def _within(site: str, address: str) -> bool:
    """Naming only the site of a known page or mailbox invents nothing."""
    return address.startswith(f"{site}/") or address.endswith(f"@{site}")


def _numbers(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """The digits of an address, a list's numbering and a citation mark claim nothing."""
    for pattern in (ADDRESS, _LIST_MARK):
        text = pattern.sub(lambda match: " " * len(match[0]), text)
    for match in NUMBER.finditer(text):
        digits = format(Decimal(match[0].replace(",", "")), "f")
        yield digits.rstrip("0").rstrip(".") if "." in digits else digits, match


def _holds_reference(text: str, references: Any) -> bool:
    def plain(words: str) -> str:
        every = re.findall(r"[^\W_]+(?:\.\d+)?", words.casefold())
        return " ".join([word for word in every if word not in ("a", "an", "the")] or every)

    wanted = [plain(as_text(item)) for item in (references if isinstance(references, list) else [references])]
    return any(reference and f" {reference} " in f" {plain(text)} " for reference in wanted)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_constant=int)  # Python reads NaN and Infinity, which JSON does not have.
    except (ValueError, RecursionError):
        return False
    return True


def _messages(returned: Any) -> list[str]:
    if isinstance(returned, list | tuple) and all(isinstance(item, str) for item in returned):
        return list(returned)
    if returned in (True, False):
        return [] if returned else ["The function returned False."]
    raise TypeError(f"expected True, False or a list of faults, not {shown(returned)}")


@cache
def _function(target: str, file: str | None, code_hash: str | None) -> Callable[[dict[str, Any]], Any]:
    try:
        spec = importlib.util.spec_from_file_location(f"trueup_criterion_{code_hash}", file)
        if not (file and spec and isinstance(spec.loader, SourceFileLoader)):
            raise ImportError("give the rubric as a file or a dict")
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        # Cached bytecode would miss an edit made within the same second.
        exec(compile(spec.loader.get_data(file), file, "exec"), vars(module))
        function: Callable[[dict[str, Any]], Any] = getattr(module, target.rpartition(":")[2])
    except (Exception, SystemExit) as error:
        raise InputError(f"python: {target} cannot be loaded: {type(error).__name__}: {error}") from None
    return function
