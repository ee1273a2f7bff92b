"""Finds, in a case's texts, the words that the judge quoted."""

import re

from trueup.domain.case import WORK
from trueup.domain.quotes import locate
from trueup.domain.reports.disagreements import Disagreement
from trueup.render.pictures import Marked

_QUOTED = re.compile(r"\"([^\"\n]{3,})\"|“([^”\n]{3,})”|`([^`\n]{3,})`|(?<!\w)['‘]([^\n]{3,}?)['’](?!\w)")

Span = tuple[int, int]


def marked_texts(case: Disagreement) -> dict[str, Marked]:
    """Each quote is marked once: in the work if it is there, else in what the work was given."""
    spans: dict[str, list[Span]] = {name: [] for name in sorted(case.shown, key=lambda name: name not in WORK)}
    quotes = [match[match.lastindex or 0].strip(".,;:") for match in _QUOTED.finditer(case.reason or "")]
    for its in case.evidence:
        # The same words may stand twice, and a finding knows which it means.
        placed = case.shown.get("output", "")[its.start : its.end] if its.end else ""
        if placed and its.entry is None and locate(its.quote or placed, placed):
            spans["output"].append((its.start or 0, (its.start or 0) + len(placed)))
        elif its.quote:
            quotes.append(its.quote)
    for quote in quotes:
        for name, found in spans.items():
            if span := locate(quote, case.shown[name]):
                found.append(span)
                break
    return {name: _pieces(text, spans[name]) for name, text in case.shown.items()}


def _pieces(text: str, spans: list[Span]) -> Marked:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [(text[done:start], False), (text[max(start, done) : end], True)]
            done = end
    return [(piece, marked) for piece, marked in (*pieces, (text[done:], False)) if piece]
