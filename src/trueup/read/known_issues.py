"""A `known-issues.md`: a heading for each artifact, and under it a bullet for each flaw with its detection target."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.known_issue import KnownIssue, known_issues
from trueup.domain.names import slug
from trueup.read.options import TableOptions
from trueup.read.table import Table, read_table
from trueup.read.text import read_text

_HEADING = re.compile(r" {0,3}(#+(?=\s)|#{2,})\s*(.*)")
_UNDERLINED = re.compile(r"(?m)(?:\A|(?<=\n\n))((?!\d+[.)] )[\w`].*)(?<!\.)\n(?:(=)={2,}|-{3,}) *$")
_BOLD = re.compile(r"(?m)^\*\*(.*\w\.[A-Za-z]\w*[`)]*):?\*\*:? *$")
_RULE = re.compile(r"(?m)^ *([-*_])(?: *\1){2,} *$")
_ASIDE = re.compile(r"\(`?([^()`]+)`?\)|`([^`]+)`")
_FILE = re.compile(r"\w\.[A-Za-z]\w*$")
_BULLET = re.compile(r"( *)(?:(?:[-*+\u2013\u2014]|\d+[.)])\s+|[•◦▪●]\s*|-(?=[^\W\d]))(?:\[[ xX]\] )?(.*)")
_RUNS_ON = re.compile(r" *(?:-|[\u2013\u2014] +)[a-z]")
_TARGET = re.compile(r"[*_]*detection\s+target[*_]*\s*:[*_]*", re.IGNORECASE)
_TARGET_NAMED = re.compile(r"(?:D|(?<!\w )d)(?i:etection\s+target)\W*[:|]")
_SET_ASIDE = re.compile(r"<!--.*?-->|^ *(`{3,}|~{3,})[^`\n]*\n.*?^ *\1", re.DOTALL | re.MULTILINE)
_ENTRIES = re.compile(r"\bentr(?:y|ies) (#?\d+(?:(?:, and |, ?| and | ?[-\u2013] ?)#?\d+)*)", re.I)
_COUNT = re.compile(r"\b(\d{1,5})(?:(?: of |/)\d+)? entries", re.I)


@dataclass
class CatalogueSection:
    title: str
    file: str | None
    issues: list[dict[str, Any]] = field(default_factory=list)


def read_catalogue(path: Path) -> list[CatalogueSection]:
    sections: list[CatalogueSection] = []
    bullets: list[tuple[CatalogueSection, int, list[str]]] = []
    indent = artifact_level = None
    for number, line in enumerate(_plain(read_text(path)).split("\n"), 1):
        # Under a sentence, `-rf` or `— and` goes on with it. So does an indented `# comment`.
        above = bullets[-1][2] if indent is not None else [""]
        wrapped = above[-1] and not above[0][:1].islower() and _RUNS_ON.match(line)
        inside = indent is not None and line.startswith(" " * (indent + 2))
        bullet = None if wrapped else _BULLET.match(line)
        words = bullet[2] if bullet else line.strip()
        if not inside and (heading := _HEADING.fullmatch(line)):
            level, named = len(heading[1]), _section(heading[2])
            names_file = bool(_FILE.search(named.file or ""))
            # Headings under a file's own only sort its issues.
            if names_file or artifact_level is None or level <= artifact_level:
                sections.append(named)
                artifact_level = level if names_file else None
            indent = None
        elif indent is not None and _TARGET.match(words):
            bullets[-1][2].append(words)  # It belongs to the flaw above, however it is indented.
        elif bullet and sections and (indent is None or len(bullet[1]) <= indent):
            bullets.append((sections[-1], number, [words]))
            indent = len(bullet[1])
        elif indent is not None and line.strip():
            if line.startswith(" ") or bullets[-1][2][-1]:
                bullets[-1][2].append(words)
        elif indent is not None:
            bullets[-1][2].append("")
        elif artifact_level and _TARGET_NAMED.search(line):
            raise InputError(f"{path}, line {number}: a detection target outside a list. Give each flaw a bullet.")
    for section, number, lines in bullets:
        section.issues.append(issue := _issue(" ".join(" ".join(lines).split())))
        KnownIssue.checked(issue, f"{path}, line {number}")
    if not bullets:
        raise InputError(
            f"{path}: holds no known issues. Give each artifact a heading, and each flaw a bullet under it."
        )
    return [section for section in sections if section.issues]


def _plain(text: str) -> str:
    """Without comments, code and rules, and with `#` for an underlined or bold heading. Lines keep their numbers."""
    text = _SET_ASIDE.sub(lambda found: "\n" * found[0].count("\n"), text.expandtabs(4).replace("\xa0", " "))
    text = _UNDERLINED.sub(lambda found: f"{'#' if found[2] else '##'} {found[1]}\n", text)
    return _RULE.sub("", _BOLD.sub(r"###### \1", text))


def _section(heading: str) -> CatalogueSection:
    """A file stands in brackets or as code, anywhere in the heading. Other brackets at its end may hold a case's id."""
    asides = [(its, its[1] or its[2]) for its in _ASIDE.finditer(heading)]
    last = [(its, name) for its, name in asides if its[1] and not heading[its.end() :].strip()]
    for aside, name in [*((its, name) for its, name in asides if _FILE.search(name)), *last]:
        return CatalogueSection(heading[: aside.start()].strip("`* :") or name, name)
    return CatalogueSection(heading.strip("`* "), None)


def _issue(text: str) -> dict[str, Any]:
    description, target = [*_TARGET.split(text, maxsplit=1), ""][:2]
    issue: dict[str, Any] = {"description": description.replace("**", "").strip()}
    if entries := _ENTRIES.search(description):
        runs = re.findall(r"(\d{1,5})(?: ?[-\u2013] ?(\d{1,5}))?", entries[1])
        issue["entries"] = [entry for first, last in runs for entry in range(int(first), int(last or first) + 1)]
    elif count := _COUNT.search(description):
        issue["occurrences"] = int(count[1]) or 1
    if not (asked := read_target(target)) and target.strip():
        issue["description"] += f" Expected: {target.strip()}"  # The matcher judges by it.
    return issue | asked


def catalogue_cases(path: Path, options: TableOptions, with_work: bool) -> Table:
    """A case for each artifact. Its work is the file that its heading names, found from the catalogue's folder up."""
    records: dict[str, dict[str, Any]] = {}
    for section in read_catalogue(path):
        name = section.file or section.title
        record = records.setdefault(name, {"id": name, "known_issues": []})
        record["known_issues"] += section.issues
        if file := next((its for its in (path.parent / name, path.parent / ".." / name) if _is_near(its, path)), None):
            record["output"] = read_text(file)
        elif with_work:
            raise InputError(
                f"{path}: there is no file {shown(name)} to judge. Name it in the heading, as in `## Title (FILE)`, "
                f"or give a table of cases and --known-issues {path}."
            )
    return read_table(records.values(), options, str(path))


def _is_near(file: Path, catalogue: Path) -> bool:
    """A catalogue from someone else must not send a file from elsewhere on this machine to a judge."""
    here, folder = Path.cwd().resolve(), catalogue.resolve().parent
    return file.is_file() and file.resolve().is_relative_to(here if folder.is_relative_to(here) else folder)


def with_catalogue(cases: Table, path: Path) -> tuple[Table, list[str]]:
    """The cases with the catalogue's issues added to their own, and a note on any section that matches no case."""
    ids = cases.frame["id"].to_list()
    own = cases.frame["known_issues"] if "known_issues" in cases else [None] * len(ids)
    cells, strays = dict(zip(ids, own, strict=True)), []
    sections = read_catalogue(path)
    for section in sections:
        if (name := case_named([section.file, section.title], ids)) is None:
            strays.append(shown(section.file or section.title))
            continue
        listed_already = known_issues(cells[name], f"{cases.source}: known_issues")
        cells[name] = json.dumps([*(its.model_dump(exclude_defaults=True) for its in listed_already), *section.issues])
    if len(strays) == len(sections):
        raise InputError(f"{path}: no heading names a case, such as {shown(ids[0])}. It has {listed(strays, 3)}.")
    notes = [f"Left out the known issues of {listed(strays)}: no case has that id."] if strays else []
    return cases.using(cases.frame.with_columns(known_issues=pl.Series(list(cells.values()), dtype=pl.String))), notes


def case_named(names: Sequence[str | None], ids: Sequence[str]) -> str | None:
    """The one id that is one of these names, or the same path from another folder, or its file's bare name."""
    given = [name.strip().replace("\\", "/").casefold() for name in names if name]
    for name in given:
        if same := [its for its in ids if its.casefold() == name]:
            return same[0]
    for name in given:
        alike = [
            its
            for its in ids
            if name.endswith(f"/{its.casefold()}")
            or its.casefold().endswith(f"/{name}")
            or its.casefold() == Path(name).stem
        ]
        if len(alike) == 1:
            return alike[0]
    return None


_SEVERITY = re.compile(
    r"(?P<denied>\b(?i:not|no|never|rather than|instead of)(?: an?)? )?"
    r"(?:(?P<code>`)?\[(?P<tag>[A-Za-z][\w-]+)\](?!\()(?(code)(?P<words>[^`\[]*)`?)"
    r"|\b(?P<bare>WARN|BLOCKER|INFO(?:-SKIPPED)?)\b)"
)
_SPELLED = ("one", "two", "three", "four", "five")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?: ?/ ?10\b)?")
_DEDUCTION = re.compile(r"\bdeduct\w*|(?<=\d)[- ]?(?:points?|pts?)\b", re.I)
_CAP = re.compile(r"\b(?:cap(?:s|ped)?|ceiling|at most|no (?:higher|more) than|or (?:less|lower|below))\b|≤|<=", re.I)
_EACH = re.compile(r"\b(?:per|each|every) (?:occurrence|entry|error|instance)", re.I)
_CONDITION = re.compile(r"\(.*?\)|\b(?:per|for|each|when|if|because|since)\b.*", re.I)
_FILLER = (
    r"(?:an?|and|at|be|by|criterion|dimension|from|hard|in|is|least|more|must|of|off|on|or|plus|points?|relevant"
    r"|scores?|should|the|to|verdict|with)\b"
)
_NAME = re.compile(rf"(?:\W|{_FILLER})*+(.*?)(?:\W+{_FILLER})*+\W*", re.I)


def read_target(target: str) -> dict[str, Any]:
    """Empty where it names no deduction, cap or severity."""
    asked = _severity(target)
    caps: dict[str | None, str] = {}
    for clause in _clauses(_SEVERITY.sub(";", target)):
        demand = _CONDITION.sub("", clause)
        if not (amount := _NUMBER.search(demand)):
            continue
        points = amount[0].partition("/")[0].strip()
        if _CAP.search(demand):
            caps[_criterion(demand)] = points
        elif _DEDUCTION.search(demand) and "deduction" not in asked:
            each = bool(_EACH.search(target))
            asked |= {"criterion": _criterion(demand), "deduction": points, "per_occurrence": each}
    for name, cap in caps.items():
        own = asked["criterion"] = asked.get("criterion") or name
        if name is None or slug(name) == slug(own or name):
            asked["cap"] = cap
        else:
            asked.setdefault("other_caps", {})[name] = cap
    return asked


def _severity(target: str) -> dict[str, Any]:
    if not (found := next((its for its in _SEVERITY.finditer(target) if not its["denied"]), None)):
        return {}
    words = (found["words"] or "").split()
    return {"severity": found["tag"] or found["bare"]} | (
        {"pattern": r"\W+".join(map(re.escape, words))} if words else {}
    )


def _clauses(target: str) -> list[str]:
    """An `and` parts two demands only between two numbers, since a criterion's name may hold one."""
    plain = re.sub(r"[`*]", "", target)
    for value, word in enumerate(_SPELLED, 1):
        plain = re.sub(rf"\b{word}(?=[- ]points?\b)", str(value), plain, flags=re.I)
    plain = re.sub(r"(?<=\d),(?=\d)", ".", plain)
    return re.split(r"[;,]|\.\s", re.sub(r"(\d[^;,\d]*?) and (?=[^;,]*\d)", r"\1;", plain))


def _criterion(demand: str) -> str | None:
    """What is left of a demand without its number and the words that say what kind it is."""
    for pattern in (_CAP, _DEDUCTION, _NUMBER):
        demand = pattern.sub(";", demand)
    return next((found[1] for part in demand.split(";") if (found := _NAME.fullmatch(part)) and found[1]), None)
