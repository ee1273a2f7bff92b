"""A cell's text as a value: JSON, or Python's notation, in which pandas writes a list to CSV."""

import ast
import base64
import re
from typing import Any

from trueup.domain.case import structured
from trueup.domain.limits import too_deep

PYTHON_START = r"^\s*(\[\s*)*(\{\s*'|\[\s*['(]|\[\w+Message\w*\()"
"""How Python's notation of a chat starts, and JSON never does."""

_PYTHON_START = re.compile(PYTHON_START)
# NumPy writes no commas between an array's items. Strings are matched only to step over them.
_STRING_OR_GAP = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")|(?<=[})])\s+(?=\{|array\()""")


def parsed(text: str | None) -> Any:
    """Return the list or object that a cell holds, or else its text. Nothing in it is run."""
    value = structured(text)
    if not isinstance(value, str) or not _PYTHON_START.match(value):
        return value
    source = _STRING_OR_GAP.sub(lambda found: found[1] or ", ", value.strip())
    try:
        literal = _value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return value
    return value if too_deep(literal, value) else literal


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=bytes() as content):
            return base64.b64encode(content).decode()
        case ast.Constant(value=str() | int() | float() | None as constant):
            return constant
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id="nan"):
            return None
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_value(key)): _value(item) for key, item in zip(keys, values, strict=True)}
        case ast.Call(func=ast.Name(id="array"), args=[items_of_array]):
            return _value(items_of_array)
        case ast.Call(func=ast.Name(id=name), args=[], keywords=keywords) if "Message" in name:
            fields = {keyword.arg: _value(keyword.value) for keyword in keywords}
            return {"type": name.partition("Message")[0].casefold()} | fields
    raise ValueError("not a literal")
