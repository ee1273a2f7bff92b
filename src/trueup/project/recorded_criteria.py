"""Recorded verdicts that hold a row for each criterion, as whole judgments."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import polars as pl

from trueup.domain import judgment_table
from trueup.domain.criterion import DEFAULT_TIERS, TOP
from trueup.domain.detail import Detail
from trueup.domain.errors import InputError, listed
from trueup.domain.judgment import Finding, Judgment, no_verdict
from trueup.domain.known_issue import OVERALL
from trueup.domain.names import slug
from trueup.domain.rubric import Rubric, ordinal
from trueup.domain.scale import FAIL, PASS, Scale, number_text

Row = Mapping[str, Any]


def with_overall(
    judgments: pl.DataFrame, source: str, rubric: Rubric | None, scale: Scale, grading: bool
) -> pl.DataFrame:
    """With no rubric to weigh them by and none to grade, the verdicts on a lone criterion are the whole judgment."""
    criteria = judgments["criterion"]
    if criteria.null_count() == len(criteria):
        return judgments
    names = criteria.drop_nulls().unique(maintain_order=True)
    if grading or (rubric and rubric.criteria and len(names) > 1):
        groups = judgments.partition_by(judgment_table.KEY[:-1])
        return judgment_table.from_rows(_whole(group.to_dicts(), rubric, scale) for group in groups)
    if criteria.has_nulls():
        return judgments
    if len(names) > 1:
        raise InputError(
            f"{source}: the verdicts are on several criteria ({listed(names)}), and a case has one label. "
            "Choose with --where criterion=NAME, or give the --rubric that weighs them."
        )
    return judgments.with_columns(criterion=pl.lit(None, pl.String))


def _whole(rows: Sequence[Row], rubric: Rubric | None, scale: Scale) -> Row:
    parts = {slug(row["criterion"]): row for row in rows if slug(row["criterion"] or OVERALL) != OVERALL}
    made = _by_rubric(parts, rubric) if rubric and rubric.criteria else _averaged(parts, scale)
    key = {name: rows[0][name] for name in judgment_table.KEY[:-1]}
    if stated := next((row for row in rows if row not in parts.values()), None):
        given = {name: (made.detail or {})[name] for name in ("criteria", "findings") if parts and made.detail}
        return {
            **stated,
            "criterion": None,
            "detail": json.dumps(given | Detail.read(stated["detail"]).model_dump(exclude_defaults=True)),
        }
    return judgment_table.row(made, **key)


def _by_rubric(parts: Mapping[str, Row], rubric: Rubric) -> Judgment:
    from trueup.judging.replies.criteria import Answer, answer_of
    from trueup.judging.replies.verdict import judgment_of
    from trueup.judging.rubric_math import conclude

    answers = {}
    for criterion in rubric.criteria:
        if (row := parts.get(slug(criterion.name))) is None:
            answers[criterion.name] = Answer(cause="not_recorded")
            continue
        given, its = (row["score"], ordinal(criterion.scale)) if criterion.scale else (row["verdict"], Scale())
        findings = _findings(row, criterion.name)
        answers[criterion.name] = answer_of(judgment_of([given], row["reason"], its), criterion, findings)
    return conclude(rubric.changed(by_entry=False), [answers])


def _averaged(parts: Mapping[str, Row], scale: Scale) -> Judgment:
    """With no rubric the criteria weigh the same, and their scores are taken to run from 0 to 10."""
    scores = {
        name: {PASS: TOP, FAIL: 0.0}.get(row["verdict"]) if row["score"] is None else row["score"]
        for name, row in parts.items()
    }
    if all(score is None for score in scores.values()):
        return no_verdict("not_recorded")
    mean = fmean(score or 0 for score in scores.values())
    tier = DEFAULT_TIERS.of(mean)
    detail = {
        "criteria": {name: {"score": score} for name, score in scores.items()},
        "findings": [finding.to_json() for name, row in parts.items() for finding in _findings(row, name)],
        "tier": tier,
    }
    verdict = number_text(mean) if scale.kind == "ordinal" else FAIL if tier == FAIL else PASS
    return Judgment(verdict, score=mean, detail=detail)


def _findings(row: Row, criterion: str) -> tuple[Finding, ...]:
    return tuple(replace(finding, criterion=criterion) for finding in Detail.read(row["detail"]).findings)
