"""Faults in dimensions that a rubric lists in its Markdown."""

import re
from collections.abc import Iterator, Sequence

from trueup.checks.lint import ruled_in, ruleless, states_a_rule, weights_fault
from trueup.domain.markdown_sections import Dimension, sections
from trueup.domain.slug import slug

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
