"""The words after `Detection target:` in a catalogue, as the settings of a known issue."""

import re
from typing import Any

from trueup.domain.slug import slug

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
