"""Verdict files that each hold one run of one rubric on one artifact, with `overall_score` and `dimensions`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from trueup.domain.criterion import Points
from trueup.domain.errors import InputError
from trueup.domain.judgment import WARN
from trueup.domain.model import Model
from trueup.domain.scale import folded, number
from trueup.read.documents import YAML_ENDINGS, load_yaml
from trueup.read.options import TableOptions
from trueup.read.table import Table, TableSource, read_table
from trueup.read.text import file_type, read_text
from trueup.read.times import moment

_TIERS = {"partial": WARN, "incomplete": "", "blocked": ""}


class _Lenient(Model):
    model_config = ConfigDict(extra="ignore")


class _Dimension(_Lenient):
    score: Points | None = None
    weight: str | None = None


class _Run(_Lenient):
    skill: str | None = None
    target: str | None = None
    capture_path: str | None = None
    mode: str | None = None
    ran_at: str = ""
    judge: str | None = None
    model: str | None = None
    order: str | None = None
    verdict: str
    overall_score: Points | None
    overall_score_pre_cap: Points | None = None
    dimensions: dict[str, _Dimension | Points | None] = Field(default_factory=dict)
    auto_surfaced: list[dict[str, Any] | str] | None = None

    @field_validator("ran_at")
    @classmethod
    def _sortable(cls, ran_at: str) -> str:
        return moment(ran_at)

    @property
    def tier(self) -> str:
        """Empty where the work could not be graded."""
        return _TIERS.get(folded(self.verdict), self.verdict)

    @property
    def weighted_mean(self) -> float | None:
        """Over the dimensions that have a score, as the files' own arithmetic has it."""
        pairs = [
            (its.score, number((its.weight or "").removesuffix("%")) or 0)
            for its in self.dimensions.values()
            if isinstance(its, _Dimension) and its.score is not None
        ]
        if not pairs or min(weight for _, weight in pairs) <= 0:
            return None
        return round(fmean(*zip(*pairs, strict=True)), 6)


def read_verdicts(
    source: TableSource | Sequence[str | PathLike[str]], options: TableOptions, ids: Iterable[str]
) -> Table:
    """One table, or any number of verdict files and folders of them. Runs are trials in the order in which they ran."""
    given: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not given or not all(isinstance(its, str | PathLike) for its in given):
        return read_table(source, options, "verdicts")  # type: ignore[arg-type]
    runs = []
    for path in dict.fromkeys(map(Path, given)):
        files = sorted(its for its in path.rglob("*") if file_type(its) in YAML_ENDINGS) if path.is_dir() else [path]
        found = [run for file in files for run in _runs_in(file)]
        if not found and len(given) == 1 and not path.is_dir():
            return read_table(path, options, "verdicts")
        if not found:
            raise InputError(
                f"{path}: holds no verdict file with an overall_score. Give a table of verdicts on its own."
            )
        runs += found
    return read_table(_records(runs, list(ids)), options, str(given[0]))


def _runs_in(file: Path) -> list[_Run]:
    text = read_text(file) if file_type(file) in YAML_ENDINGS else ""
    document = load_yaml(text, str(file)) if "overall_score" in text else None
    listed = document if isinstance(document, list) else [document]
    return [_Run.checked(its, str(file)) for its in listed if isinstance(its, dict) and "overall_score" in its]


def _records(runs: Sequence[_Run], ids: Sequence[str]) -> list[dict[str, Any]]:
    from trueup.read.known_issues import case_named

    several_modes = len({run.mode for run in runs}) > 1
    series = defaultdict(list)
    # The first trial is the one that is measured, so runs that graded nothing go last.
    for run in sorted(runs, key=lambda run: (not run.tier, run.ran_at)):
        case = case_named([run.capture_path, run.target], ids) or run.capture_path or run.target
        variant = " ".join(filter(None, (run.skill, run.mode if several_modes else None)))
        series[case, run.judge or run.model, variant, run.order].append(run)
    return [
        dict(zip(("id", "judge", "variant", "order"), key, strict=True)) | {"trial": trial} | _record(run, its)
        for key, its in series.items()
        for trial, run in enumerate(its, 1)
    ]


def _record(run: _Run, series: Sequence[_Run]) -> dict[str, Any]:
    scores = {name: its.score if isinstance(its, _Dimension) else its for name, its in run.dimensions.items()}
    return {
        "verdict": run.tier,
        "score": run.overall_score,
        "before_caps": _before_caps(run, series),
        "findings": run.auto_surfaced or [],
        "detail": {"criteria": {name: {"score": score} for name, score in scores.items()}},
    }


def _before_caps(run: _Run, series: Sequence[_Run]) -> float | None:
    """An overall that stays put below dimensions that move is a cap, whether or not the files say so."""
    if run.overall_score_pre_cap is not None or run.overall_score is None:
        return run.overall_score_pre_cap
    means = {its.weighted_mean for its in series if its.overall_score == run.overall_score}
    return max(run.overall_score, run.weighted_mean or 0) if len(means) > 1 else run.overall_score
