"""Grades cases into a verdict table, with no labels and no checks."""

from collections import Counter
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

import polars as pl

from trueup.domain.exchange import Progress
from trueup.domain.judgment import WARN
from trueup.features.judge.report import VerdictReport
from trueup.project.live import ask_everything
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import RunSettings
from trueup.project.sampling import Sampling, open_run
from trueup.project.setups import line_up_setups
from trueup.read.cases import read_cases
from trueup.read.export import require_writable, write_table
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import RubricSource
from trueup.read.table import TableSource


def judge(
    cases: TableSource,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    out: str | PathLike[str] | None = None,
    trials: int = 1,
    fresh: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    batch: bool = False,
    engine: str | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> VerdictReport:
    """Grade every case. `out` is a CSV, TSV, JSON, JSON Lines or Parquet file that `calibrate` can read."""
    sampling, limits = (
        Sampling(trials, full=True, fresh=fresh),
        RunSettings(budget, concurrency, confirm, on_progress, batch, engine),
    )
    if out is not None:
        require_writable(Path(out), replaces="verdict", sparing=cases)
    with Project(TableOptions.of(**reading)) as project:
        read = read_cases(cases, project.options)
        lineup = line_up_setups(project, read.cases, several(rubric), several(judge), uses_labels=False)
        courses = sampling.courses(lineup)
        with open_run(project, "verdicts", lineup, courses, sampling, limits) as run:
            judgments = ask_everything(run.runner, courses, run.series)
            table = _as_verdict_table(judgments, lineup.corpus.frame["id"])
            written = out is not None and not run.stopped  # Part of a table could be taken for the whole.
            if out is not None and written:
                write_table(table, Path(out))
            report = VerdictReport(
                state="unmeasured" if table["verdict"].has_nulls() else "pass",
                counts=dict(Counter(table["verdict"].drop_nulls()).most_common()),
                no_verdict=table["verdict"].null_count(),
                out=str(out) if written else None,
                verdicts=table.to_dicts(),
                notes=read.notes,
            )
            return run.finish(report, judgments)


def _as_verdict_table(judgments: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """In the order of the cases, without the columns that hold nothing."""
    ordered = ids.to_frame().join(judgments, on="id", maintain_order="left_right")
    warned = pl.col("detail").str.json_path_match("$.tier").eq_missing(WARN) & pl.col("verdict").is_not_null()
    ordered = ordered.with_columns(verdict=pl.when(warned).then(pl.lit(WARN)).otherwise("verdict"))
    return ordered.select(c.name for c in ordered if c.name in ("id", "verdict") or c.null_count() < len(c))
