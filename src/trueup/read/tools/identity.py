"""Which rows of an export are the same case.

A tool runs a sample for each model, prompt and epoch. Each different output is a case that needs its own label.
The same output judged again is a further trial.
"""

import polars as pl

from trueup.domain.case import SHOWN
from trueup.read.tools import VERSIONS


def identified(frame: pl.DataFrame) -> pl.DataFrame:
    """`sample` keeps the tool's id, and `id` gains what tells a sample's outputs apart, as in `q2/epoch=1`."""
    held = set(frame.columns)
    work = [name for name in (*SHOWN, "author") if name in held]
    frame = frame.with_columns(sample=pl.col("id").str.strip_chars()).with_row_index("#place")
    frame = frame.with_columns(pl.col("#place").min().over("sample", *work).alias("#work"))
    several = pl.col("#work").n_unique().over("sample") > 1
    if frame.select(several.any()).item():
        varying = [name for name in VERSIONS if name in held and frame[name].n_unique() > 1]
        # promptfoo numbers its prompts anew for each provider.
        if (
            "provider" in varying
            and frame.select("provider", "prompt_index").n_unique() == frame["provider"].n_unique()
        ):
            varying = [name for name in varying if name != "prompt_index"]
        marks = [pl.format(f"/{name}={{}}", pl.col(name).min().over("#work")) for name in varying]
        frame = frame.with_columns(id=pl.when(several).then(pl.concat_str("sample", *marks)).otherwise("sample"))
        turn = pl.col("#work").rank("dense").over("id")
        frame = frame.with_columns(
            id=pl.when(turn.max().over("id") > 1).then(pl.format("{}/{}", "id", turn)).otherwise("id"),
            group=pl.coalesce(name for name in ("group", "sample") if name != "group" or name in held),
        )
    if "judge" in held and "trial" not in held:
        arm = [name for name in ("id", "judge", "variant", "order", "criterion") if name in held]
        turn = pl.col("epoch").cast(pl.Int64, strict=False).fill_null(0) if "epoch" in held else pl.col("#place")
        frame = frame.with_columns(trial=turn.rank("ordinal").over(arm).cast(pl.String))
    if {"verdict", "score"} <= held and frame["verdict"].null_count() < frame.height:
        # Beside verdicts, a scorer that gives only numbers must not look as if it gave nothing.
        frame = frame.with_columns(verdict=pl.coalesce("verdict", "score"))
    return frame.drop("#place", "#work")
