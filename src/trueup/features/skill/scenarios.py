"""A skill and its scenarios, and how their files are read."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import AliasChoices, ConfigDict, Field, field_validator

from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.domain.model import Model
from trueup.read.documents import load_json, load_yaml, split_front_matter
from trueup.read.text import file_type, read_text

Kind: TypeAlias = Literal["median", "edge", "hold-out"]

FEWEST_ITEMS, MOST_ITEMS = 3, 7


@dataclass(frozen=True)
class Tier:
    name: str
    edges: int
    critical: int
    """The fewest critical items in a checklist."""
    cap: int | None
    calm: int
    """How many quiet iterations in a row are convergence."""

    @property
    def kinds(self) -> list[Kind]:
        edges: list[Kind] = ["edge"] * self.edges
        return ["median", *edges, "hold-out"]


_TIERS = (Tier("high", 2, 2, None, 3), Tier("standard", 1, 1, 5, 2), Tier("low", 1, 1, 3, 2))


def tier_named(name: str, source: str = "--stakes") -> Tier:
    for tier in _TIERS:
        if tier.name == name.strip().casefold():
            return tier
    raise InputError(f"{source}: the stakes are high, standard or low, not {shown(name)}")


@dataclass(frozen=True)
class Skill:
    text: str
    promise: str
    """The description in its front matter, or else its opening paragraph."""
    body: str
    references: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Item:
    text: str
    critical: bool = False

    def __str__(self) -> str:
        return f"[critical] {self.text}" if self.critical else self.text


@dataclass(frozen=True)
class Scenario:
    name: str
    kind: Kind
    prompt: str
    checklist: tuple[Item, ...]
    files: Mapping[str, str] = field(default_factory=dict)
    expected: str = ""
    """What a good deliverable looks like. Only the reviewer is told."""

    @property
    def identity(self) -> str:
        """A new name, checklist or layout does not make the task a new one."""
        return digest(self.prompt.casefold().split(), sorted(self.files.values()))


@dataclass(frozen=True)
class Suite:
    tier: Tier
    scenarios: tuple[Scenario, ...]
    imported: bool = False
    """From another tool's file, which was not written to the tier's table."""

    @property
    def working(self) -> list[Scenario]:
        return [scenario for scenario in self.scenarios if scenario.kind != "hold-out"]

    @property
    def holdout(self) -> Scenario | None:
        return next((scenario for scenario in self.scenarios if scenario.kind == "hold-out"), None)

    @property
    def version(self) -> str:
        content = [(s.kind, s.identity, list(map(str, s.checklist)), s.expected) for s in self.scenarios]
        return digest(self.tier.name, content)

    def shortfall(self) -> str | None:
        """The first way in which the suite misses its tier's table."""
        tier, kinds = self.tier, Counter(scenario.kind for scenario in self.scenarios)
        if self.imported:
            kinds["edge"] = min(kinds["edge"], tier.edges)
        if kinds != Counter(tier.kinds):
            return (
                f"{tier.name} stakes need 1 median, {tier.edges} edge and 1 hold-out scenario, "
                f"not {kinds['median']}, {kinds['edge']} and {kinds['hold-out']}"
            )
        for scenario in self.scenarios:
            items, critical = len(scenario.checklist), sum(item.critical for item in scenario.checklist)
            if not FEWEST_ITEMS <= items <= MOST_ITEMS:
                return f"{shown(scenario.name)} needs {FEWEST_ITEMS} to {MOST_ITEMS} checklist items, not {items}"
            if critical < tier.critical:
                return f"{shown(scenario.name)} needs {tier.critical} or more [critical] items at {tier.name} stakes"
        return None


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
