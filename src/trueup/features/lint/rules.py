"""Faults in a rubric that need no judge to find."""

import re
from collections.abc import Iterator, Sequence

from trueup.checks.rubric.coverage import uncovered_axes
from trueup.domain.anchor import LintFault
from trueup.domain.markdown_sections import Dimension, sections
from trueup.domain.names import slug
from trueup.domain.rubric import Rubric
from trueup.read.checklist import Checklist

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


def criteria_faults(rubric: Rubric) -> Iterator[LintFault]:
    if message := weights_fault([c.weight for c in rubric.criteria if c.weight is not None]):
        yield LintFault(("criteria",), "weights", message)
    for number, c in enumerate(rubric.criteria):
        if c.scale and not (c.deductions or c.levels or states_a_rule(c.question) or ruled_in(rubric.text, c.name)):
            yield LintFault(("criteria", number), "no-deduction-rule", ruleless(c.name))
    if rubric.scale and not rubric.is_template and not states_a_rule(rubric.text):
        yield LintFault(("scale",), "no-deduction-rule", ruleless(rubric.name))


def ruled_in(text: str, name: str) -> bool:
    """Whether a paragraph, item or row that names the criterion also says how to score it."""
    named = re.compile(r"(?<![^\W_])" + r"[\W_]+".join(re.findall(r"[^\W_]+", name)) + r"(?![^\W_])", re.IGNORECASE)
    parts = re.split(r"\n\s*\n|\n(?=\s*(?:[-*|]|\d+[.)]) )", re.sub(r"(?m)^(#.*)\n\s*", r"\1 ", text))
    return any(named.search(part) and states_a_rule(part) for part in parts)


def coverage_faults(rubric: Rubric) -> Iterator[LintFault]:
    for axis in uncovered_axes(rubric):
        yield LintFault(("axes", rubric.axes.index(axis)), "uncovered-axis", f"no criterion covers the axis {axis!r}")
    if rubric.axes and not any(criterion.outside_bar for criterion in rubric.counting):
        yield LintFault(("axes",), "no-outside-bar", "no criterion names an `outside_bar` to be graded against")
    if rubric.scored and not rubric.axes:
        yield LintFault((), "no-axes", "without `axes:`, a missing criterion cannot be noticed")


def checklist_faults(checklist: Checklist) -> Iterator[LintFault]:
    for number, item in enumerate(checklist.items):
        if item.id in checklist.sampled and not item.anchors:
            yield LintFault(("items", number), "no-deduction-rule", ruleless(item.id))


_COUNTS = dict(zip("two three four five six seven eight nine ten".split(), range(2, 11), strict=True))  # noqa: SIM905
# "Any two dimensions" counts nothing.
_COUNT = re.compile(rf"\b(?:the|all|these|across|on|has) \**(\d+|{'|'.join(_COUNTS)})\**[ -]dimensions?\b", re.I)
_PART = re.compile(r"\b(?:if|when|any|first|last|other|remaining)\b", re.IGNORECASE)


def dimension_faults(text: str, blocks: Sequence[Sequence[Dimension]]) -> Iterator[tuple[int, str, str]]:
    """Each is a line, a rule and a message."""
    for block in blocks:
        if message := weights_fault([dimension.weight for dimension in block]):
            yield block[0].line, "weights", message
    yield from _ruleless(text, blocks)
    yield from _miscounts(text, {len(block) for block in blocks})


def _ruleless(text: str, blocks: Sequence[Sequence[Dimension]]) -> Iterator[tuple[int, str, str]]:
    # A verdict's template repeats the dimensions, under keys that need not match their titles.
    described = [block for block in blocks if not block[0].from_yaml] or blocks
    dimensions = [dimension for block in described for dimension in block]
    own = {dimension.line for block in blocks for dimension in block}
    numbered = (row for s in sections(text) for row in enumerate([f"# {s.title}", *s.body.split("\n")], s.line))
    elsewhere = "\n".join(line for number, line in numbered if number not in own and "weight:" not in line)
    settled = {slug(its.name) for its in dimensions if states_a_rule(its.prose) or ruled_in(elsewhere, its.name)}
    for dimension in dimensions:
        if slug(dimension.name) not in settled:
            settled.add(slug(dimension.name))
            yield dimension.line, "no-deduction-rule", ruleless(dimension.name)


def _miscounts(text: str, sizes: set[int]) -> Iterator[tuple[int, str, str]]:
    for section in sections(text) if sizes else ():
        for number, line in enumerate([section.title, *section.body.split("\n")], section.line):
            if (said := _COUNT.search(line)) and not _PART.search(line[: said.start()]):
                count = _COUNTS.get(said[1].casefold()) or int(said[1])
                if count not in sizes:
                    yield number, "dimension-count", f"this speaks of {count} dimensions, but {max(sizes)} are listed"
