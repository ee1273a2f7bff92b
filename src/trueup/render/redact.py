"""A report as it may be shown to whoever can read a build: without case text, or what a model said about a case."""

from typing import TypeVar

from trueup.domain.redaction import Redacted
from trueup.domain.report import Part

Value = TypeVar("Value")


def without_case_text(value: Value) -> Value:
    if isinstance(value, list):
        return type(value)(map(without_case_text, value))
    if not isinstance(value, Part):
        return value
    # A subclass that declares a field again must not lose its mark.
    rules = {
        name: mark.replace
        for model in type(value).__mro__
        if issubclass(model, Part)
        for name, field in model.model_fields.items()
        for mark in field.metadata
        if isinstance(mark, Redacted)
    }
    redacted = {name: rules.get(name, without_case_text)(content) for name, content in value if content}
    return value.model_copy(update=redacted)
