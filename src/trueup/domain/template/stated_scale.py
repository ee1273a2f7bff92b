"""The range of scores that a team's own prompt asks for, read from its words."""

import re

_NEAR = r"[^.\n]{0,80}?"
_SCORING = r"\b(?:scor\w+|scale|rat(?:e|ing)s?|grad\w+|integer|likert)\b"
_RANGE = r"(?<![\w.])([01])(?:\.0)?(?: ?\([^()\n]{1,40}\))?\s*(?:to|and|through|[-–—~])\s*(\d{1,3})(?!\.?\d|\w)"
_STATED = re.compile(
    rf"{_SCORING}{_NEAR}(?:{_RANGE}|out of (\d{{1,3}})\b)|{_RANGE}\)? (?:point |likert )?(?:scale|score|rating)",
    re.IGNORECASE,
)
_VERDICTS = (("pass", "fail"), ("yes", "no"), ("true", "false"), ("correct", "incorrect"))


def stated_scale(prompt: str) -> tuple[float, float] | None:
    """Gives the widest range, if any is wider than 0 to 1."""
    ranges = []
    for low, high, top, low_before, high_before in _STATED.findall(prompt):
        ranges.append((float(low or low_before or 0), float(high or top or high_before)))
    widest = max(ranges, key=lambda bounds: bounds[1] - bounds[0], default=None)
    return widest if widest and widest[1] > 1 else None


def asks_for_a_verdict(prompt: str) -> bool:
    """Whether it sets two answers against each other, as in `PASS or FAIL`."""
    return any(re.search(rf"\b{good}\b.{{1,12}}\b{bad}\b", prompt, re.IGNORECASE) for good, bad in _VERDICTS)
