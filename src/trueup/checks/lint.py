"""Faults in a rubric that need no judge to find."""

import re
from collections.abc import Iterator, Sequence

from trueup.checks.coverage import uncovered_axes
from trueup.domain.anchor import Fault
from trueup.domain.audit import Checklist
from trueup.domain.rubric import Rubric

_SUM_TOLERANCE = 0.005
_LARGEST_RATIO = 9
# Either what an error costs, or what a score means.
_RULE = re.compile(
    r"deduct|subtract|penal|ceiling|\bcap(?:s|ped)?\b|hard[ -]fail|\d[ -](?:points?|pts?)\b"
    r"|(?<![\w.])[−–-] ?\d|[≤→] ?\d|<= ?\d"
    r"|(?<![\w.])\d+(?:\.\d+)?(?:[–-]\d+)?\W{0,2}(?: ?[=:—|]|- |(?:if|when|for|means|is)\b)"
    r"|= ?\d|\d or (?:below|less|lower|above|higher)|\bscores? (?:of |it )?\d|\b(?:give|award) (?:it )?(?:an? )?\d",
    re.IGNORECASE,
)


def weights_fault(weights: Sequence[float]) -> str | None:
    total = sum(weights)
    ratios = all(weight.is_integer() and weight <= _LARGEST_RATIO for weight in weights)
    whole = 100 if total > 10 else 1
    if ratios or abs(total / whole - 1) <= _SUM_TOLERANCE + 1e-9:
        return None
    return f"the weights sum to {total:g}, not {whole}"


def states_a_rule(prose: str) -> bool:
    return bool(_RULE.search(prose))


def ruleless(name: str) -> str:
    return f"{name!r} has no deduction rule and no description of its scores"


def criteria_faults(rubric: Rubric) -> Iterator[Fault]:
    if message := weights_fault([c.weight for c in rubric.criteria if c.weight is not None]):
        yield Fault(("criteria",), "weights", message)
    for number, c in enumerate(rubric.criteria):
        if c.scale and not (c.deductions or c.levels or states_a_rule(c.question) or ruled_in(rubric.text, c.name)):
            yield Fault(("criteria", number), "no-deduction-rule", ruleless(c.name))
    if rubric.scale and not rubric.is_template and not states_a_rule(rubric.text):
        yield Fault(("scale",), "no-deduction-rule", ruleless(rubric.name))


def ruled_in(text: str, name: str) -> bool:
    """Whether a paragraph, item or row that names the criterion also says how to score it."""
    named = re.compile(r"(?<![^\W_])" + r"[\W_]+".join(re.findall(r"[^\W_]+", name)) + r"(?![^\W_])", re.IGNORECASE)
    parts = re.split(r"\n\s*\n|\n(?=\s*(?:[-*|]|\d+[.)]) )", re.sub(r"(?m)^(#.*)\n\s*", r"\1 ", text))
    return any(named.search(part) and states_a_rule(part) for part in parts)


def coverage_faults(rubric: Rubric) -> Iterator[Fault]:
    for axis in uncovered_axes(rubric):
        yield Fault(("axes", rubric.axes.index(axis)), "uncovered-axis", f"no criterion covers the axis {axis!r}")
    if rubric.axes and not any(criterion.outside_bar for criterion in rubric.counting):
        yield Fault(("axes",), "no-outside-bar", "no criterion names an `outside_bar` to be graded against")
    if rubric.scored and not rubric.axes:
        yield Fault((), "no-axes", "without `axes:`, a missing criterion cannot be noticed")


def checklist_faults(checklist: Checklist) -> Iterator[Fault]:
    for number, item in enumerate(checklist.items):
        if item.id in checklist.sampled and not item.anchors:
            yield Fault(("items", number), "no-deduction-rule", ruleless(item.id))
