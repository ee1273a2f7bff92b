"""Anchors that are written into a rubric's own text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from trueup.domain.anchor import AnchorReading
from trueup.domain.markdown_sections import Section, sections

_ROLES = r"(?:negative|positive)[ -]controls?|expert[ -]reference|deployable bar|calibration anchors?"
_TITLE = re.compile(_ROLES, re.IGNORECASE)
_LOAD_BEARING = re.compile(rf"{_ROLES}|calibration target|ground[ -]truth|calibrated against|any revision", re.I)
_POINTER = re.compile(r"\b\d{8}-\d{4}\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.IGNORECASE)
_PROVENANCE = re.compile(r"\b(?:added|introduced|written|tightened) (?:after|because|when)\b|\bprovenance\b", re.I)
_DATE = re.compile(r"measured_on[\W_]*(\d{4}-\d\d-\d\d)")
_EVIDENCE_ROW = re.compile(r"^[\s>]*(?:\|.*\w.*\||[-*] |\d+[.)] )", re.MULTILINE)
_NOTICE = re.compile(r"mutable|re-?measure|measure it again|(?:can|may) change|frozen", re.IGNORECASE)
_ANCHOR_FILE = re.compile(r"anchors/\S+\.ya?ml")
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class ProseAnchor:
    section: Section

    @property
    def name(self) -> str:
        return self.section.title or "the opening text"

    def faults(self) -> Iterator[tuple[str, str]]:
        """Each is a rule and a message."""
        text = f"{self.section.title}\n{self.section.body}"
        if not any(AnchorReading(measured_on=day).day for day in _DATE.findall(text)):
            yield "undated-anchor", "it needs `measured_on: YYYY-MM-DD`"
        if len(_EVIDENCE_ROW.findall(text)) < _FEWEST_ROWS:
            yield "pointer-anchor", "it only points at an artifact: list the entries that its score came from"
        if not _NOTICE.search(text):
            yield "no-notice", "it does not say that the live artifact can change"


def prose_anchors(text: str) -> list[ProseAnchor]:
    return [ProseAnchor(section) for section in sections(text) if _is_anchor(section)]


def _is_anchor(section: Section) -> bool:
    """A citation that explains where a rule came from is none, and a recorded anchor is checked in its own file."""
    if _ANCHOR_FILE.search(section.body) or not section.body.strip():
        return False
    paragraphs = re.split(r"\n\s*\n|\n(?=\s*[-*] )", section.body)
    binding = "\n".join(part for part in paragraphs if not _PROVENANCE.search(part) or "must" in part.casefold())
    cites = _POINTER.search(binding) and _LOAD_BEARING.search(f"{section.title}\n{binding}")
    return bool(cites or _TITLE.search(section.title))
