"""A judgment, set out as the entries from which its score follows."""

from collections.abc import Mapping
from typing import Any

from trueup.domain.anchor import Cap, Entry, Reading
from trueup.domain.criterion import TOP
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS, Scale


def reading_of(judgment: Judgment, rubric: Rubric | None, scale: Scale, *, quoting: bool) -> Reading:
    """A judge's own words may quote the work, so they are kept only when `quoting`."""
    detail = judgment.detail or {}
    criteria = detail.get("criteria") or {}

    def evidence(name: str) -> tuple[str, ...]:
        found = [f for f in detail.get("findings", ()) if f.get("criterion") == name and f.get("supported", True)]
        unscored = ["not scored"] if criteria[name]["score"] is None else []
        return (*unscored, *(_finding(finding, quoting) for finding in found))

    if rubric and rubric.scored and judgment.score is not None and criteria:
        weights = {c.name: c.weight or 1 for c in rubric.criteria if c.name in rubric.weights}
        entries = [
            Entry(name=name, score=its["score"] or 0, out_of=TOP, weight=weights.get(name, 0), evidence=evidence(name))
            for name, its in criteria.items()
        ]
        caps = [
            Cap(at=guard.cap, why=guard.describe())
            for guard in rubric.guards
            if guard.describe() in detail.get("caps", ())
        ]
        return Reading(
            verdict=judgment.tier, score=judgment.score, out_of=TOP, entries=tuple(entries), caps=tuple(caps)
        )

    entries = [
        Entry(name=name, score=its["verdict"] == PASS, evidence=evidence(name)) for name, its in criteria.items()
    ]
    reason = (judgment.reason,) if quoting and judgment.reason else ()
    if scale.kind == "ordinal":
        low, high = scale.bounds or (0, TOP)
        share = (float(str(judgment.verdict)) - low) / (high - low)
        entries = [Entry(name=f"the score's place from {low:g} to {high:g}", score=share, evidence=reason)]
    elif not (rubric and rubric.asked and entries):
        entries.append(Entry(name="passes", score=scale.passes(str(judgment.verdict)), evidence=reason))
    return with_score(Reading(verdict=judgment.verdict, entries=tuple(entries)))


def with_score(reading: Reading) -> Reading:
    return reading.model_copy(update={"score": None if reading.derived is None else round(reading.derived, 4)})


def _finding(finding: Mapping[str, Any], quoting: bool) -> str:
    place = f" in entry {finding['entry']}" if "entry" in finding else ""
    words = [finding.get("message"), finding.get("quote") and f'"{finding["quote"]}"'] if quoting else []
    return ": ".join(filter(None, (f"[{finding['severity']}] {finding.get('error') or 'finding'}{place}", *words)))
