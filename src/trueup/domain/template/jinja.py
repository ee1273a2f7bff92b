"""Prompts with Jinja's loops, conditions and filters. They run in its sandbox, and can read no file."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from trueup.domain.case import as_text, structured
from trueup.domain.errors import InputError
from trueup.domain.usual_names import ROW_NAMES

_OF_LISTS = ("join", "first", "last", "map", "selectattr", "rejectattr", "sort", "items", "dictsort")


class _Text(str):
    """Every cell is text, but `{% if flag %}` must not take `false` for true."""

    def __bool__(self) -> bool:
        return self.casefold() not in ("", "false")


class _Parts:
    """A cell's JSON, which still prints as it was written."""

    text: str

    def __str__(self) -> str:
        return self.text


class _List(_Parts, list[Any]): ...


class _Object(_Parts, dict[str, Any]): ...


def _printed(value: Any) -> Any:
    if isinstance(value, list | dict) and not isinstance(value, _Parts):
        return as_text(value)
    return "" if value is None else value


_SANDBOX = ImmutableSandboxedEnvironment(
    undefined=jinja2.StrictUndefined, keep_trailing_newline=True, finalize=_printed
)
# Jinja's own escapes <, > and & for use in a web page.
_SANDBOX.filters["tojson"] = lambda value, indent=None: json.dumps(value, indent=indent, ensure_ascii=False)


def variables_of(text: str) -> list[str]:
    """Lists the names that the prompt needs, with a row's columns as in `item.question`."""
    try:
        tree = _SANDBOX.parse(text)
        names = meta.find_undeclared_variables(tree)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno} of the prompt is not valid Jinja: {error.message}") from None
    fields = [(node.node.name, node.attr) for node in tree.find_all(nodes.Getattr) if isinstance(node.node, nodes.Name)]
    uses = Counter(node.name for node in tree.find_all(nodes.Name))
    rows = {row for row, count in Counter(row for row, _ in fields).items() if row in ROW_NAMES and count == uses[row]}
    return sorted({f"{row}.{name}" for row, name in fields if row in rows & names} | (names - rows))


def render(text: str, values: Mapping[str, Any], work: Collection[str]) -> str:
    """Raises `InputError` with the cause where this case cannot fill the prompt.

    The variables that hold the `work` are text even where that is JSON, unless the prompt reaches into them.
    """
    variables: dict[str, Any] = {}
    for name, value in values.items():
        row, _, column = name.rpartition(".")
        holder = variables.setdefault(row, {}) if row else variables
        holder[column] = _variable(value, as_parts=name not in work or column in _reached_into(text))
    try:
        return _compiled(text).render(variables)
    except Exception as error:  # A template is a program, and may raise anything.
        raise InputError(f"{type(error).__name__}: {error}") from None


@lru_cache(maxsize=64)
def _compiled(text: str) -> jinja2.Template:
    return _SANDBOX.from_string(text)


@lru_cache(maxsize=64)
def _reached_into(text: str) -> set[str]:
    tree = _SANDBOX.parse(text)
    holders = [loop.iter for loop in tree.find_all(nodes.For)]
    holders += [node.node for node in tree.find_all(nodes.Getattr) if not hasattr(str, node.attr)]
    holders += [node.node for node in tree.find_all(nodes.Getitem) if not isinstance(node.arg, nodes.Slice)]
    holders += [node.node for node in tree.find_all(nodes.Filter) if node.name in _OF_LISTS and node.node]
    return {getattr(node, "name", None) or getattr(node, "attr", "") for node in holders}


def _variable(value: Any, as_parts: bool) -> Any:
    if not isinstance(value, str):
        return value
    parts = structured(value) if as_parts else value
    if isinstance(parts, str):
        return _Text(value)
    variable = _List(parts) if isinstance(parts, list) else _Object(parts)
    variable.text = value
    return variable
