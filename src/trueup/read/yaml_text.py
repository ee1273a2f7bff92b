"""YAML whose scalars stay text, and whose repeated keys are faults."""

import re
from typing import Any

import yaml

from trueup.domain.errors import InputError
from trueup.domain.limits import MOST_DEPTH, TOO_DEEP
from trueup.read.slips import not_valid

_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")

# Aliases can make a tiny file stand for a vast document.
MOST_EXPANSION = 1000

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+(e[-+][0-9]+)?")
_WORDS = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **{".nan": float("nan"), ".inf": float("inf"), "-.inf": float("-inf")},
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag not in _KEPT_TAGS:
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _Unquoted(str):
    """A scalar that may stand for a number or a truth value."""

    __slots__ = ()


class _TableLoader(_Loader):
    def construct_scalar(self, node: Any) -> Any:
        text = super().construct_scalar(node)
        return text if node.style else _Unquoted(text)


def load_table(text: str, source: str) -> Any:
    """Load a document whose records are to go through `typed_inside`."""
    return load(text, source, 1, _TableLoader)


def typed_inside(record: Any) -> Any:
    """Keep each cell as it is spelled, but give lists and objects the numbers and truth values that JSON would."""
    if not isinstance(record, dict):
        return record
    return {
        name: str(value) if isinstance(value, _Unquoted) and value != ".nan" else _typed(value)
        for name, value in record.items()
    }


def _typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _typed(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_typed(part) for part in value]
    if not isinstance(value, _Unquoted):
        return value
    if _WHOLE_NUMBER.fullmatch(value):
        return int(value)
    # As a number, `1.10` would lose a digit. So only what a program would write is one.
    if _FRACTION.fullmatch(value) and repr(float(value)) == value.replace(".0e", "e"):
        return float(value)
    return _WORDS.get(value, str(value))


def load(text: str, source: str, first_line: int, loader: type[_Loader] = _Loader) -> Any:
    try:
        _require_modest(text)
        documents = [item for item in yaml.load_all(text, loader) if item is not None]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        near = "\n".join(text.split("\n")[max(line - 1, 0) : line + 1])
        raise InputError(f"{source}, line {first_line + line}: {not_valid('YAML', str(error.problem), near)}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{source}: not valid YAML: {str(error).splitlines()[0]}") from None
    return documents[0] if len(documents) == 1 else documents or None


def _require_modest(text: str) -> None:
    """Counts nodes from the event stream, before anything is built."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    nodes = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, nodes))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = nodes - start
        elif isinstance(event, yaml.AliasEvent):
            circular = any(anchor == event.anchor for anchor, _ in opened)
            nodes += MOST_EXPANSION * len(text) if circular else sizes.get(event.anchor, 0)
        nodes += 1
        if len(opened) > MOST_DEPTH or nodes > MOST_EXPANSION * max(len(text), 1):
            cause = TOO_DEEP if len(opened) > MOST_DEPTH else "aliased too deeply"
            raise yaml.MarkedYAMLError(None, None, cause, event.start_mark)  # type: ignore[arg-type]
