"""Paths into a cell that holds objects and lists, such as `judgments[0].decision`."""

import re
from collections.abc import Container, Sequence
from typing import Any

EVERY = "*"
MISSING = object()
"""What a path finds where there is no such key or item, as against a null."""

_STEP = re.compile(r"""\[\s*["']([^"']*)["']\s*\]|\[([^\]]*)\]|([^.\[\]]+)""")
_INDEX = re.compile(r"-?\d+")


def steps_of(path: str) -> list[str]:
    """Splits `a[0].b`, `a.0.b` or `a[0]['b']` into its keys and indexes."""
    return [(quoted or index or key).strip() or EVERY for quoted, index, key in _STEP.findall(path)]


def split_path(path: str, columns: Container[str]) -> tuple[str, list[str]] | None:
    """Finds the column at which `path` starts, and the steps after it. A column's own name may hold dots."""
    ends = [len(path), *reversed([mark.start() for mark in re.finditer(r"[.\[]", path)])]
    for end in ends:
        if path[:end] in columns:
            return path[:end], steps_of(path[end:])
    return None


def is_index(step: str) -> bool:
    return step == EVERY or _INDEX.fullmatch(step) is not None


def same_key(key: object, step: str) -> bool:
    return _plain(str(key)) == _plain(step)


def value_at(value: Any, steps: Sequence[str]) -> Any:
    """Follows the steps. `[*]` gives a list of what each item holds there."""
    for place, step in enumerate(steps):
        if isinstance(value, dict):
            value = value[step] if step in value else next((value[k] for k in value if same_key(k, step)), MISSING)
        elif isinstance(value, list) and step == EVERY:
            found = [value_at(item, steps[place + 1 :]) for item in value]
            return [item for item in found if item is not MISSING] or MISSING
        elif isinstance(value, list) and is_index(step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        else:
            return MISSING
    return value


def _plain(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).casefold()
