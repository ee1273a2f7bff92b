"""Prompts with Jinja's loops, conditions and filters. They run in its sandbox, and can read no file."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from trueup.domain.case import as_text, structured
from trueup.domain.errors import InputError


class _Text(str):
    """Every cell is text, but `{% if flag %}` must not take `false` for true."""

    def __bool__(self) -> bool:
        return self.casefold() not in ("", "false")


class _List(list[Any]):
    text: str


class _Object(dict[str, Any]):
    text: str


def _printed(value: Any) -> Any:
    if isinstance(value, _List | _Object):
        return value.text
    return "" if value is None else as_text(value) if isinstance(value, list | dict) else value


_SANDBOX = ImmutableSandboxedEnvironment(
    undefined=jinja2.StrictUndefined, keep_trailing_newline=True, finalize=_printed
)
# Jinja's own escapes <, > and & for use in a web page.
_SANDBOX.filters["tojson"] = lambda value, indent=None: json.dumps(value, indent=indent, ensure_ascii=False)


def variables_of(text: str) -> list[str]:
    try:
        return sorted(meta.find_undeclared_variables(_SANDBOX.parse(text)))
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno} of the prompt is not valid Jinja: {error.message}") from None


def render(text: str, values: Mapping[str, Any]) -> str:
    """Raises `InputError` with the cause where this case cannot fill the prompt."""
    try:
        return _compiled(text).render({name: _variable(value) for name, value in values.items()})
    except Exception as error:  # A template is a program, and may raise anything.
        raise InputError(f"{type(error).__name__}: {error}") from None


@lru_cache(maxsize=64)
def _compiled(text: str) -> jinja2.Template:
    return _SANDBOX.from_string(text)


def _variable(value: Any) -> Any:
    """Gives a cell that holds JSON its parts, and still prints it as it was written."""
    if not isinstance(value, str):
        return value
    parts = structured(value)
    if isinstance(parts, str):
        return _Text(value)
    variable = _List(parts) if isinstance(parts, list) else _Object(parts)
    variable.text = value
    return variable
