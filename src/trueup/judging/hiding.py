"""Takes out the truth that people write into the work itself: into its entries and its messages."""

import json
from typing import Any

from trueup.domain.case import HIDDEN, SHOWN, structured
from trueup.domain.criterion import slug
from trueup.domain.role import role_of


def _spelling(name: str) -> str:
    return slug(name).replace("_", "")


_TRUTH = frozenset(map(_spelling, ("label", "human_labels", "known_issues", "known_issue", "role")))
# Deeper in the work, `score` or `expected` is more likely the work's own word. So is `weight` anywhere.
_BESIDE_THE_WORK = _TRUTH | set(map(_spelling, HIDDEN - {"weight"}))
_VERBATIM = frozenset({*SHOWN, "content", "arguments", "args"} - {"messages"})


def without_truth_in_entries(output: str, by_entry: bool) -> str:
    """Unless the rubric says that the items of a list are entries, only those with an `output` are taken to be."""
    if not (output.lstrip().startswith("[") and isinstance(items := structured(output), list)):
        return output
    if by_entry:
        shown = [_without(item, _BESIDE_THE_WORK) for item in items]
    else:
        shown = [_without(item, _TRUTH) if _has_output(item) else item for item in items]
    return output if shown == items else json.dumps(shown, ensure_ascii=False)


def without_truth_in_messages(messages: Any) -> Any:
    """A message's role is its speaker, who may well be called `expert`."""
    return _without(messages, _BESIDE_THE_WORK - {"role"})


def _has_output(item: Any) -> bool:
    return isinstance(item, dict) and "output" in map(_spelling, item)


def _without(value: Any, hidden: frozenset[str]) -> Any:
    if isinstance(value, list):
        return [_without(item, hidden) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: part if key.strip().casefold() in _VERBATIM else _without(part, _TRUTH)
        for key, part in value.items()
        if _spelling(key) not in hidden or (_spelling(key) == "role" and not role_of(str(part)))
    }
