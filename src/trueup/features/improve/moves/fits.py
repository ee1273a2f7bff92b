"""Thresholds, weights and pass marks, fitted to judgments that are already made. They cost no call."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from trueup.domain.criterion import TOP, Deduction, Tiers
from trueup.domain.judgment import Finding, Judgment
from trueup.domain.known_issue import KnownIssue
from trueup.domain.names import slug
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL
from trueup.features.improve.moves.revision import Revision, replaced
from trueup.stats.design import Floats, Mask
from trueup.stats.fitting import best_cut, best_shares

_SMALLEST_SHARE = 0.05


@dataclass(frozen=True)
class FittingData:
    """Judgments that hold a verdict, beside their labels."""

    judgments: Sequence[Judgment]
    passes: Mask
    weight: Floats

    def overall(self) -> Floats | None:
        return _complete([judgment.score for judgment in self.judgments])

    def of(self, criterion: str, key: str) -> Floats | None:
        return _complete([self._answer(judgment, criterion).get(key) for judgment in self.judgments])

    def meeting(self, criteria: Collection[str]) -> Mask:
        return np.array(
            [all(self._answer(j, name).get("verdict") != FAIL for name in criteria) for j in self.judgments]
        )

    def cut(self, scores: Floats, eligible: Mask, start: float = 0.5) -> float:
        return round(best_cut(scores, self.passes, self.weight, eligible, start), 3)

    @staticmethod
    def _answer(judgment: Judgment, criterion: str) -> dict[str, Any]:
        answer: dict[str, Any] = (judgment.detail or {}).get("criteria", {}).get(criterion, {})
        return answer


def fits(rubric: Rubric, evidence: FittingData, original: Rubric) -> Iterator[Revision]:
    """The simpler come first. A criterion of the `original` is never dropped, nor its tests made optional."""
    if evidence.passes.all() or not evidence.passes.any():
        return
    yield from _pass_mark(rubric, evidence) if rubric.scored else _thresholds(rubric, evidence)
    yield from _weights(rubric, evidence, original)


def as_costly_as_asked(rubric: Rubric, issue: KnownIssue, findings: Sequence[Finding]) -> Iterator[Revision]:
    """Where an error is seen, but costs less than the issue asks. Only numbers enter the rubric."""

    def heavier(rule: Deduction) -> Deduction:
        ceiling = min((its for its in (rule.ceiling, issue.cap) if its is not None), default=None)
        points = rule.points if issue.deduction is None and issue.cap is not None else issue.deduction or 1
        return rule.model_copy(update={"points": max(rule.points, points), "ceiling": ceiling})

    for criterion in rubric.criteria if issue.most_score is not None else ():
        seen = {finding.error for finding in findings if finding.criterion == criterion.name}
        if not seen or slug(issue.criterion or criterion.name) != slug(criterion.name):
            continue
        rules = tuple(heavier(rule) if rule.error in seen else rule for rule in criterion.deductions)
        if rubric.scored and criterion.deterministic and not rules:
            rules = (heavier(Deduction(error="not met")),)
        if rules != criterion.deductions:
            changed = replaced(rubric, criterion.name, criterion.model_copy(update={"deductions": rules}))
            yield Revision(changed, f"make errors in {criterion.name} cost what the known issue asks")


def _thresholds(rubric: Rubric, evidence: FittingData) -> Iterator[Revision]:
    names = [criterion.name for criterion in rubric.criteria]
    if rubric.asked:
        chances = {c.name: its for c in rubric.asked if (its := evidence.of(c.name, "chance")) is not None}
        cuts = {c.name: c.threshold for c in rubric.asked if c.name in chances}
        others = evidence.meeting([name for name in names if name not in chances])
        for name in [*cuts, *cuts]:  # Twice, since each cut depends on the others.
            rest = np.all([others, *(chances[other] >= cuts[other] for other in cuts if other != name)], axis=0)
            cuts[name] = evidence.cut(chances[name], rest)
        criteria = [c.model_copy(update={"threshold": cuts.get(c.name, c.threshold)}) for c in rubric.criteria]
        yield Revision(rubric.changed(criteria=criteria), "fit the thresholds")
    elif (scores := evidence.overall()) is None:
        return
    elif not rubric.parse:
        yield Revision(rubric.changed(threshold=evidence.cut(scores, evidence.meeting(names))), "fit the threshold")
    elif rubric.parse.threshold is not None and (span := float(np.ptp(scores))):
        low = float(scores.min())
        cut = evidence.cut((scores - low) / span, evidence.meeting(names), (rubric.parse.threshold - low) / span)
        parse = rubric.parse.model_copy(update={"threshold": float(f"{low + cut * span:.3g}")})
        yield Revision(rubric.changed(parse=parse), "fit the threshold")


def _pass_mark(rubric: Rubric, evidence: FittingData) -> Iterator[Revision]:
    if (scores := evidence.overall()) is not None:
        required = [criterion.name for criterion in rubric.criteria if rubric.requires(criterion)]
        tiers = _tiers(rubric, scores / TOP, evidence, required)
        yield Revision(rubric.changed(tiers=tiers), "fit the pass mark")


def _weights(rubric: Rubric, evidence: FittingData, original: Rubric) -> Iterator[Revision]:
    own = {criterion.name for criterion in original.criteria}
    required = [c.name for c in original.criteria if c.required or (c.deterministic and original.requires(c))]
    weighed = [criterion for criterion in rubric.criteria if criterion.name not in required]
    chances = {c.name: evidence.of(c.name, "chance") for c in weighed}
    columns = [evidence.of(c.name, "score") if chances[c.name] is None else chances[c.name] for c in weighed]
    known = [column for column in columns if column is not None]
    if not rubric.asked or len(weighed) < 2 or len(known) < len(weighed):
        return
    scores = np.column_stack(known) / [TOP if chances[c.name] is None else 1 for c in weighed]
    if (fitted := best_shares(scores, evidence.passes, evidence.weight)) is None:
        return
    needed = own | {guard.criterion for guard in rubric.guards}
    kept = (fitted >= _SMALLEST_SHARE) | [criterion.name in needed for criterion in weighed]
    if not any(keep and not criterion.deterministic for keep, criterion in zip(kept, weighed, strict=True)):
        return
    shares = np.round(np.maximum(fitted, _SMALLEST_SHARE), 2) * kept
    weights = {criterion.name: float(share) for criterion, share in zip(weighed, shares, strict=True)}
    criteria = [
        c.model_copy(update={"weight": weights[c.name], "soft": chances[c.name] is not None, "threshold": 0.5})
        if c.name in weights
        else c
        for c in rubric.criteria
        if weights.get(c.name) != 0
    ]
    tiers = _tiers(rubric, scores @ shares / shares.sum(), evidence, required)
    yield Revision(rubric.changed(criteria=criteria, tiers=tiers), "fit the weights and the pass mark")


def _tiers(rubric: Rubric, scores: Floats, evidence: FittingData, required: Collection[str]) -> Tiers:
    """Moves the line that lets work through: `warn`, where the rubric has that tier."""
    lines = rubric.lines if rubric.scored else Tiers.model_validate({"pass": TOP / 2})
    start = lines.passing if lines.warn is None else lines.warn
    line = round(TOP * evidence.cut(scores, evidence.meeting(required), start / TOP), 2)
    return Tiers.model_validate(
        {"pass": line} if lines.warn is None else {"pass": max(line, lines.passing), "warn": line}
    )


def _complete(values: list[float | None]) -> Floats | None:
    return None if None in values else np.array(values, dtype=np.float64)
