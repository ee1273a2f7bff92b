"""JSON and YAML documents, with faults placed by line."""

import json
from typing import Any

from trueup.domain.errors import InputError
from trueup.domain.limits import TOO_DEEP, too_deep


def load_json(text: str, source: str, first_line: int = 1) -> Any:
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{source}, line {line}: not valid JSON: {error.msg} (column {error.colno})") from None
    except RecursionError:
        raise InputError(f"{source}, line {first_line}: {TOO_DEEP}") from None
    except ValueError:
        raise InputError(f"{source}, line {first_line}: a number is too long") from None
    if too_deep(document, text):
        raise InputError(f"{source}, line {first_line}: {TOO_DEEP}")
    return document


def load_yaml(text: str, source: str, first_line: int = 1) -> Any:
    """Every scalar stays text, so that `no` and `007` are what they look like."""
    from trueup.read import yaml_text  # PyYAML is imported only for YAML.

    return yaml_text.load(text, source, first_line)
