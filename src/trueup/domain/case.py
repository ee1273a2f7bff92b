"""One piece of work, with whatever truth is known of it."""

import ast
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from trueup.domain.limits import too_deep

WORK = ("output", "output_a", "output_b", "messages", "files")
SHOWN = ("input", "context", "references", *WORK)

ASSUMED_WEIGHT = "assumed_weight"
"""The part of a case's weight that came from a column which nobody declared to hold sampling weights."""
LACKING = "no_work_at"
"""For a case that has no work at the path that was given for it, that path."""
TELLTALES = "label_taken_from"
"""The columns of objects from which the truth was taken, one a line."""
PICTURES = ("image", "images", "image_url", "image_urls", "image_path", "image_paths")

# The truth, and whatever gives it away. No rubric can put these before a judge.
HIDDEN = frozenset(
    {"label", "human_labels", "known_issues", "outcome", "role", "weight", "verdict", "score", "expected"}
    | {"critique", "label_notes"}
)


@dataclass(frozen=True, slots=True)
class Case:
    """Every field is text, whatever file it came from; lists and objects are held as JSON."""

    id: str
    fields: Mapping[str, str | None]

    def text(self, column: str) -> str | None:
        return self.fields.get(column)

    def value(self, column: str) -> Any:
        """The field as a list or object where it holds one, else its text."""
        return structured(self.fields.get(column))


def structured(text: str | None) -> Any:
    if text and text.lstrip()[:1] in ("[", "{"):
        try:
            return text if too_deep(value := json.loads(text), text) else value
        except (ValueError, RecursionError):
            pass  # Prose may start with a bracket too.
    return text


def nested(text: str | None) -> Any:
    """Reads a cell as `structured` does, and also a list or object as pandas writes it into a CSV file."""
    value = structured(text)
    if not (isinstance(value, str) and value.lstrip()[:1] in ("[", "{") and "'" in value):
        return value
    try:
        written = ast.literal_eval(value.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
    return written if isinstance(written, list | dict) else text


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False)
