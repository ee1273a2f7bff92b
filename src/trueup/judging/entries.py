"""Work that is a series of entries, such as a transcript of test questions and their answers."""

import json
import random
import re
from collections import Counter
from typing import Any

from trueup.domain.case import HIDDEN, as_text, structured
from trueup.domain.rubric import Rubric
from trueup.judging.view import View

SHUFFLED = "shuffled"

# The steps or chapters of a document are numbered too, but their order is part of the work.
_HEADING = re.compile(
    r"^(#+ +(?:entry|prompt|question|q|test|case|item|exchange)) *#?\d+", re.IGNORECASE | re.MULTILINE
)


def split(output: str) -> tuple[str | None, list[Any]]:
    """The items of a JSON list, or else what precedes the headings such as `## Entry 1` and their sections."""
    if isinstance(items := structured(output), list):
        return None, items
    headings = list(_HEADING.finditer(output))
    commonest = Counter(match[1] for match in headings).most_common(1)
    starts = [match.start() for match in headings if match[1] == commonest[0][0]]
    sections = [output[start:end].strip() for start, end in zip(starts, [*starts[1:], len(output)], strict=False)]
    return output[: starts[0]] if starts else output, sections


def can_shuffle(view: View) -> bool:
    return len(set(map(as_text, split(view.get("output", ""))[1]))) > 1


def shuffled(view: View, seed: str) -> View:
    """The entries in an order other than their own."""
    if not can_shuffle(view):
        return view
    lead, entries = split(view["output"])
    mixed, dice = list(entries), random.Random(seed)
    while list(map(as_text, mixed)) == list(map(as_text, entries)):
        dice.shuffle(mixed)
    return {**view, "output": json.dumps(mixed, ensure_ascii=False) if lead is None else lead + "\n\n".join(mixed)}


def judged_parts(view: View, rubric: Rubric | None) -> list[View]:
    """The work itself or, for a rubric that goes entry by entry, each entry in its place."""
    if not (rubric and rubric.by_entry):
        return [view]
    return [{**view, **_fields(entry)} for entry in split(view.get("output", ""))[1]] or [view]


def _fields(entry: Any) -> dict[str, Any]:
    """An object with an `output` is a case in small. Any other entry is work as a whole."""
    named = {str(key).strip().casefold(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    if "output" not in named:
        return {"output": as_text(entry)}
    return {name: "" if value is None else as_text(value) for name, value in named.items() if name not in HIDDEN}
