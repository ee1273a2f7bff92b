"""The one table in which live and recorded judgments reach the checks."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from trueup.domain.judgment import CAUSES, Judgment

KEY = ("id", "judge", "variant", "trial", "order", "criterion")
"""A case, a judge, a rubric, a trial, a presentation and, for part of a judgment, a criterion."""

SCHEMA: Mapping[str, type[pl.DataType]] = {
    "id": pl.String,
    "judge": pl.String,
    "variant": pl.String,
    "trial": pl.Int32,
    "order": pl.String,
    "criterion": pl.String,
    "verdict": pl.String,
    "score": pl.Float64,
    "cause": pl.String,
    "reason": pl.String,
    "detail": pl.String,
    "model": pl.String,
    "usd": pl.Float64,
}


def row(judgment: Judgment, **key: str | int | None) -> dict[str, Any]:
    """`key` holds the columns of `KEY` that apply."""
    return {
        **key,
        "verdict": judgment.verdict,
        "score": judgment.score,
        "cause": judgment.cause,
        # A model can write half of a surrogate pair into a JSON string, which no table can store.
        "reason": judgment.reason and judgment.reason.encode(errors="replace").decode(),
        "detail": None if judgment.detail is None else json.dumps(judgment.detail),
        "model": judgment.model,
        "usd": judgment.usd,
    }


def from_rows(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=dict(SCHEMA))


def completed(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with every column of the table, and no other."""
    return frame.select(
        (pl.col(name) if name in frame.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in SCHEMA.items()
    )


def commonest_cause(judgments: pl.DataFrame) -> str:
    """In words. Some row must lack a verdict."""
    return CAUSES[judgments["cause"].drop_nulls().mode().sort()[0]]
