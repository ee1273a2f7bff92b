"""A class taken from any field of a judge's JSON reply."""

import json
import re
from collections.abc import Iterable
from typing import Any

from trueup.domain.exchange import Reply
from trueup.domain.judgment import Judgment, no_verdict
from trueup.domain.scale import folded
from trueup.features.compare.fixtures import EMPTY_LIST
from trueup.judging.replies.json import BROKEN, at_path, mended_documents, without_thinking
from trueup.judging.replies.verdict import reason_in, unfinished

_PATH = re.compile(r"""\$?\.?(?:[\w-]+|\[-?\d+\]|\["[^"]*"\])(?:\.[\w-]+|\[-?\d+\]|\["[^"]*"\])*""")
_INDEX = re.compile(r"\[-?\d+\]")
_KEY = re.compile(r"[\w-]+")
_BARE_EMPTY_LIST = re.compile(r"(```\w*)?\s*\[\s*\]\s*(```)?")


def is_path(text: str) -> bool:
    return _PATH.fullmatch(text) is not None


def names_a_field(metric: str, texts: Iterable[str]) -> bool:
    """A metric may be just a word for what is watched. A field is a path, or a name that `texts` put in quotes."""
    if not is_path(metric):
        return False
    quoted = re.compile(rf"""["'`]{re.escape(metric)}["'`]""", re.IGNORECASE)
    return not _KEY.fullmatch(metric) or any(map(quoted.search, texts))


def read_field(reply: Reply, path: str) -> Judgment:
    if lack := unfinished(reply):
        return lack
    text = without_thinking(reply.text).strip()
    found = [[]] if _BARE_EMPTY_LIST.fullmatch(text) else mended_documents(text)
    values = [] if BROKEN in found else [value for document in found for value in _values(document, path)]
    classes = {folded(name): name for name in map(_class_of, values)}
    if len(classes) > 1:
        return no_verdict("conflicting", text)
    verdict = next(iter(classes.values()), "")
    return Judgment(verdict, reason=reason_in(found) or text) if verdict else no_verdict("unreadable", text or None)


def _values(document: Any, path: str) -> list[Any]:
    if found := at_path(document, path):
        return found
    if _KEY.fullmatch(path) and path != "verdict":  # A bare name may be that of the first finding's field.
        return _values(document, f"findings[0].{path}")
    on_the_way = (at_path(document, path[: index.start()]) for index in _INDEX.finditer(path))
    return [[]] if [[]] in on_the_way else []


def _class_of(value: Any) -> str:
    if value == []:
        return EMPTY_LIST
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text.strip().encode(errors="replace").decode()
