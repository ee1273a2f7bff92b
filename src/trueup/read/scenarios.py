"""`scenarios.yaml`, and the `evals/evals.json` that skill authors keep."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, ConfigDict, Field, field_validator

from trueup.domain.errors import InputError, shown
from trueup.domain.model import Model
from trueup.domain.scenarios import Item, Kind, Scenario, Suite, tier_named
from trueup.read.documents import load_json, load_yaml
from trueup.read.text import file_type, read_text

SCENARIOS, EVALS = "scenarios.yaml", "evals/evals.json"
BLANK = "TODO"

_CRITICAL = re.compile(r"\[\s*critical\s*\]", re.IGNORECASE)
# Unquoted, a line of a checklist is rarely the YAML that it looks like: a bracket opens a list, a colon a mapping,
# and "issue #12" a comment.
_CHECKLIST = re.compile(r"(?m)^ *(?:- +)?checklist: *\n(?P<dash> *- )(?:.*\n(?:(?P=dash)|(?= *(?:#|\n))))*.*")
_BARE_ITEM = re.compile(r"(?m)^( *- +)((?:\[(?i: *critical *)\]|[^\s\"'|>{].*(?:: | #\S)).*)$")


class _Entry(Model):
    kind: Kind
    name: str = ""
    prompt: str = Field(min_length=1)
    checklist: tuple[str, ...]
    files: tuple[str, ...] = ()
    expected: str = ""

    @field_validator("kind", mode="before")
    @classmethod
    def _one_spelling(cls, kind: object) -> str:
        return re.sub(r"^h[oe]ld.?out$", "hold-out", str(kind).strip().casefold())


class _ScenarioFile(Model):
    approved: bool = True
    stakes: str = "standard"
    scenarios: tuple[_Entry, ...]


class _Eval(Model):
    model_config = ConfigDict(extra="ignore")
    id: str = ""
    name: str = ""
    prompt: str = Field(min_length=1)
    expected_output: str = ""
    files: tuple[str, ...] = ()
    expectations: tuple[str | dict[str, Any], ...] = Field(
        (), validation_alias=AliasChoices("expectations", "assertions")
    )


class _EvalFile(Model):
    model_config = ConfigDict(extra="ignore")
    evals: tuple[_Eval, ...] = Field(min_length=1)


@dataclass(frozen=True)
class SuiteFile:
    suite: Suite
    paths: list[Path]
    """The file itself, and those that only its hold-out uses."""


def find_scenarios(target: Path) -> Path:
    for name in (SCENARIOS, EVALS):
        if (target.parent / name).exists():
            return target.parent / name
    raise InputError(f"{target} has no {SCENARIOS} or {EVALS} beside it. Draft one: trueup skill init {target}")


def read_suite(path: Path, target: Path, root: Path, stakes: str | None = None) -> SuiteFile:
    """A scenario's files must lie in the project's folder `root`, the skill's, or that of `path`."""
    text, source = read_text(path), str(path)
    data = load_json(text, source) if file_type(path) == ".json" else load_yaml(_items_quoted(text), source)
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected `scenarios:` or `evals:` with a list")
    if imported := "evals" in data:
        tier, folder = tier_named(stakes or "standard"), target.parent
        entries = _from_evals(_EvalFile.checked(data, source), len(tier.kinds))
    else:
        written = _ScenarioFile.checked(data, source)
        if not written.approved:
            raise InputError(f"{path}: this is a draft. Read it, correct it, then set `approved: true`.")
        tier = tier_named(stakes) if stakes else tier_named(written.stakes, source)
        folder, entries = path.parent, list(written.scenarios)
    scenarios = []
    for entry in entries:
        alike = [other for other in entries if other.kind == entry.kind]
        name = entry.name or (entry.kind if len(alike) == 1 else f"{entry.kind}-{alike.index(entry) + 1}")
        place = f"{path}, scenario {shown(name)}"
        items = tuple(Item(_CRITICAL.sub("", line).strip(), bool(_CRITICAL.search(line))) for line in entry.checklist)
        if not items or any(said.strip() in ("", BLANK) for said in (entry.prompt, *(item.text for item in items))):
            raise InputError(f"{place}: its prompt or checklist is not filled in")
        files = _files(entry.files, folder, target, (root, target.parent, path.parent), place)
        scenarios.append(Scenario(name, entry.kind, entry.prompt.strip(), items, files, entry.expected))
    suite = Suite(tier, tuple(scenarios), imported)
    if len({s.identity for s in scenarios}) < len(scenarios) or len({s.name for s in scenarios}) < len(scenarios):
        raise InputError(f"{path}: two scenarios have the same name or the same task")
    if not imported and (shortfall := suite.shortfall()):
        raise InputError(f"{path}: {shortfall}")
    unseen = set(suite.holdout.files if suite.holdout else ()) - {name for s in suite.working for name in s.files}
    return SuiteFile(_all_critical(suite) if imported else suite, [path, *(folder / name for name in unseen)])


def _items_quoted(text: str) -> str:
    def quoted(item: re.Match[str]) -> str:
        return "{}'{}'".format(item[1], item[2].partition(" # ")[0].rstrip().replace("'", "''"))

    return _CHECKLIST.sub(lambda block: _BARE_ITEM.sub(quoted, block[0]), text)


def _from_evals(file: _EvalFile, enough: int) -> list[_Entry]:
    """The first is the median. Where there are enough to spare it, the last is held out."""
    entries = []
    for place, one in enumerate(file.evals, 1):
        lines = [line if isinstance(line, str) else str(line.get("text", "")) for line in one.expectations]
        entries.append(
            _Entry(
                kind="median" if place == 1 else "hold-out" if enough <= place == len(file.evals) else "edge",
                name=one.name or f"eval-{one.id or place}",
                prompt=one.prompt,
                checklist=tuple(lines or [one.expected_output]),
                files=one.files,
                expected=one.expected_output,
            )
        )
    return entries


def _all_critical(suite: Suite) -> Suite:
    """An eval that marks no expectation as critical requires them all."""
    scenarios = [
        s
        if any(i.critical for i in s.checklist)
        else replace(s, checklist=tuple(Item(i.text, True) for i in s.checklist))
        for s in suite.scenarios
    ]
    return replace(suite, scenarios=tuple(scenarios))


def _files(names: Sequence[str], folder: Path, target: Path, within: Sequence[Path], place: str) -> dict[str, str]:
    files = {}
    for name in names:
        named = folder / name.replace("\\", "/")
        inside = [file for file in sorted(named.rglob("*")) if file.is_file() and not _hidden(file, named)]
        for file in inside if named.is_dir() else [named]:
            if not any(file.resolve().is_relative_to(allowed.resolve()) for allowed in within):
                raise InputError(f"{place}: {file} lies outside the project and the skill")
            if file.resolve() == target.resolve():
                raise InputError(f"{place}: {file} is the skill itself, which the baseline must not see")
            files[Path(name, file.relative_to(named)).as_posix()] = read_text(file)
    return files


def _hidden(file: Path, folder: Path) -> bool:
    return any(part.startswith(".") for part in file.relative_to(folder).parts)
