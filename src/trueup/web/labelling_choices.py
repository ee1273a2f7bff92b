"""One key for each label."""

from typing import NamedTuple

from trueup.domain.scale import Scale

_DIGITS = "1234567890"


class Choice(NamedTuple):
    key: str
    label: str


def choices(scale: Scale) -> list[Choice]:
    """Empty where there are too many for a key each: the label is then typed."""
    if scale.kind in ("binary", "pairwise"):
        return [Choice(label[0], label) for label in scale.classes]
    if scale.kind == "classes":
        return list(map(Choice, _DIGITS, scale.classes)) if len(scale.classes) <= len(_DIGITS) else []
    # A score's key is its own digit, since any other would be misread.
    keys = ["0" if label == "10" else label for label in scale.classes]
    return list(map(Choice, keys, scale.classes)) if len(set(keys) & set(_DIGITS)) == len(keys) else []
