"""How large and how deeply nested a user's file may be. Each limit is far above real use."""

from typing import Any

from trueup.domain.errors import InputError

MOST_BYTES = 2 * 10**9
MOST_CELLS = 200 * 10**6
MOST_DEPTH = 100

TOO_DEEP = f"nested more than {MOST_DEPTH} levels deep"


def require_bytes(count: int, source: object, packed: bool = False) -> None:
    if count > MOST_BYTES:
        verb = "unpacks to" if packed else "holds"
        raise InputError(f"{source}: {verb} more than {MOST_BYTES / 1e9:g} GB, the limit for one file. Split it.")


def require_cells(rows: int, columns: int, source: object) -> None:
    """Empty cells count, because they take memory too."""
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{source}: {rows:,} rows by {columns:,} columns is more than {MOST_CELLS:,} cells, the limit for one "
            "table. Remove stray cells and unused columns, or split it."
        )


def too_deep(value: Any, text: str) -> bool:
    """`value` was parsed from `text`, whose brackets settle most cases at a glance."""
    if text.count("[") + text.count("{") <= MOST_DEPTH:
        return False
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MOST_DEPTH):
        inside = (part.values() if isinstance(part, dict) else part for part in level)
        level = [inner for parts in inside for inner in parts if isinstance(inner, (dict, list))]
    return bool(level)
