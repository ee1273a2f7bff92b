"""Recorded verdicts, as the same table that live judgments make."""

import json
import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from trueup.domain import judgment_table
from trueup.domain.case import structured
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.judgment import CAUSES, WARN, Finding
from trueup.domain.label_words import VERDICT
from trueup.domain.names import slug
from trueup.domain.scale import FAIL, PASS, UNDECIDED, Scale, folded, number
from trueup.read.cases import require_unique
from trueup.read.cells import ROW
from trueup.read.passing import require_direction
from trueup.read.table import Table

UNNAMED_JUDGE = "recorded"


@dataclass(frozen=True)
class Recorded:
    judgments: pl.DataFrame
    unmatched: pl.Series
    """The id of each verdict that matches no case."""
    other_scores: dict[str, pl.Series]
    """Other ways to read each row's score, where the table holds the probabilities."""


def keyed(verdicts: Table) -> Table:
    """The table with every column of a judgment's key, each key standing once."""
    if "id" not in verdicts:
        raise verdicts.missing("id")
    frame = verdicts.frame.with_columns(
        pl.col("id").str.strip_chars().fill_null(""),
        verdicts.names("judge").fill_null(UNNAMED_JUDGE),
        verdicts.names("variant"),
        verdicts.names("criterion"),
        verdicts.converted("trial", _trial, pl.Int32).fill_null(1),
        verdicts.converted("order", _order, pl.String),
    )
    table = verdicts.using(frame)
    varying = [name for name in judgment_table.KEY if name in verdicts]
    require_unique(table, varying, ". Tell its verdicts apart with a judge, variant, trial or order column.")
    return table


def read_recorded(verdicts: Table, ids: pl.Series, scale: Scale, threshold: float | None = None) -> Recorded:
    """`threshold` turns scores into pass and fail, for a table without verdicts."""
    table = keyed(verdicts)
    given = table.frame["id"]
    matched = given.is_not_null() if given.equals(ids) else given.is_in(ids.implode())
    if not matched.all():
        table = keyed(verdicts.using(verdicts.frame.with_columns(_respelled(table.frame["id"], ids))))
        matched = table.frame["id"].is_in(ids.implode())
    if not matched.any():
        raise InputError(
            f"{table.source}: no id matches a case. Its ids look like {shown(table.frame['id'][0])}, "
            f"and the cases' like {shown(ids[0])}. If the ids stand in another column, name it: --map id=COLUMN"
        )
    unmatched = table.frame["id"].filter(~matched)
    table = table.using(table.frame.filter(matched))
    judgments = judgment_table.completed(table.frame.with_columns(_answers(table, scale, threshold)))
    other_scores = scores_from_chances(table) if scale.kind == "ordinal" else {}
    return Recorded(_trials_aligned(judgments, len(ids)), unmatched, other_scores)


def answer_column(table: Table) -> str:
    columns = [name for name in ("verdict", "score") if name in table]
    if not columns:
        raise table.missing("verdict")
    return next((name for name in columns if table.spellings(name)), columns[0])


def _answers(table: Table, scale: Scale, threshold: float | None) -> list[pl.Series]:
    column = answer_column(table)
    if scale.kind == "binary" and threshold is None:
        require_direction(table, column, VERDICT)
    warnings = [text for text in table.spellings(column) if folded(text) == WARN] if scale.kind == "binary" else []

    def verdict(text: str) -> str | None:
        if threshold is not None and (value := number(text)) is not None:
            return PASS if value >= threshold else FAIL
        if text in warnings:
            return PASS
        if (answer := scale.read(text)) is None and column == "score" and scale.kind == "binary" and number(text):
            raise ValueError("is not pass or fail. Give a rubric with `parse: {threshold: LOWEST_PASS}`.")
        return answer

    verdicts = table.converted(column, verdict, pl.String).alias("verdict")
    written = table.converted(column, lambda text: folded(text) not in UNDECIDED, pl.Boolean).fill_null(False)
    if written.any() and verdicts.null_count() == len(verdicts):
        found = listed(map(shown, table.spellings(column)), 4)
        advice = ". Say which is good work with --pass verdict=VALUE." if scale.kind == "binary" else ""
        raise table.fault(table.frame[ROW].filter(written)[0], f"no {column} is {scale.describe()}: {found}{advice}")
    stated = table.converted("cause", lambda text: text if text in CAUSES else None, pl.String)
    lack = pl.when(written).then(pl.lit("off_scale")).otherwise(stated.fill_null("not_recorded"))
    is_score = scale.kind == "ordinal"
    scores = table.converted(column if is_score else "score", number if is_score else _score, pl.Float64)
    return [
        verdicts,
        pl.select(cause=pl.when(verdicts.is_null()).then(lack)).to_series(),
        scores.alias("score"),
        table.converted("usd", lambda text: number(text.upper().strip("$USD \xa0")), pl.Float64),
        *details(table, table.frame[column].is_in(warnings) if warnings else None),
    ]


def _trials_aligned(judgments: pl.DataFrame, cases: int) -> pl.DataFrame:
    """Numbers each case's trials afresh, unless the cases share one numbering, in which a gap is a missing answer."""
    trial, series = pl.col("trial"), ("judge", "variant", "order")
    if judgments["trial"].min() == judgments["trial"].max():
        return judgments
    keys = [key for key in (*series, "criterion", "trial") if judgments[key].null_count() < judgments.height]
    if (judgments.group_by(keys).len()["len"] > cases / 2).all():  # Usual, and far quicker to tell.
        return judgments
    of_cases = judgments.group_by(*series, "id").agg(first=trial.min(), last=trial.max())
    begin = pl.col("first") == pl.col("first").min()
    shared = (begin.mean() >= 0.5) & (begin & (pl.col("last") == pl.col("last").max())).any()
    if of_cases.group_by(series).agg(shared=shared)["shared"].all():
        return judgments
    return judgments.with_columns(trial.rank("dense").over(*series, "id").cast(pl.Int32))


def _respelled(given: pl.Series, ids: pl.Series) -> pl.Series:
    """Ids that match a case only but for letter case take the case's spelling, unless that is ambiguous."""
    lowered = ids.str.to_lowercase()
    if lowered.n_unique() < len(ids):
        return given
    respelled = given.str.to_lowercase().replace_strict(lowered, ids, default=None, return_dtype=pl.String)
    return respelled.zip_with(respelled.is_not_null(), given)


def _score(text: str) -> float | None:
    """Beside a verdict, it may be written as `8/10`."""
    points, slash, top = text.partition("/")
    return number(points if slash and number(top) else text)


def _trial(text: str) -> int | None:
    value = number(text)
    if text.strip() and not (value is not None and value.is_integer() and 0 <= value < 1_000_000):
        raise ValueError("is not a trial number such as 1 or 2")
    return None if value is None else int(value)


def _order(text: str) -> str | None:
    if (word := folded(text)) not in ("", "ab", "ba", "shuffled"):
        raise ValueError("is not ab or ba")
    return word or None


def with_implied_verdicts(table: Table) -> Table:
    """Where there are only findings, work with any has failed."""
    if "findings" not in table or "verdict" in table or "score" in table:
        return table
    failed = table.converted("findings", lambda text: FAIL if _findings(text) else PASS, pl.String)
    return table.using(table.frame.with_columns(failed.alias("verdict")))


def details(table: Table, warned: pl.Series | None) -> list[pl.Series]:
    """The `detail` column, as live judgments have it, where the table has anything to add to it."""
    if warned is None and "findings" not in table and "before_caps" not in table:
        return []
    cells = zip(
        table.converted("detail", str, pl.String),
        table.converted("findings", lambda text: json.dumps(_findings(text)), pl.String),
        table.converted("before_caps", number, pl.Float64),
        [False] * table.frame.height if warned is None else warned,
        strict=True,
    )
    return [pl.Series("detail", [_detail(*row) for row in cells], pl.String)]


def _detail(given: str | None, findings: str | None, before_caps: float | None, warned: bool | None) -> str | None:
    added = {
        "findings": findings and json.loads(findings),
        "before_caps": before_caps,
        "tier": WARN if warned else None,
    }
    held = structured(given)
    detail = (held if isinstance(held, dict) else {}) | {key: its for key, its in added.items() if its is not None}
    return json.dumps(detail) if detail else None


def _findings(text: str) -> list[dict[str, Any]]:
    given = structured(text)
    if isinstance(given, str) and given.lstrip().startswith(("[{", '{"')):
        raise ValueError("is not valid JSON")
    items = given if isinstance(given, list) else given.splitlines() if isinstance(given, str) else [given]
    return [_finding(item).to_json() for item in items if item and folded(str(item)) not in UNDECIDED]


def _finding(item: Any) -> Finding:
    given = {slug(key): value for key, value in item.items()} if isinstance(item, dict) else {"message": item}

    def text(*names: str) -> str | None:
        return next((str(given[name]) for name in names if given.get(name) not in (None, "")), None)

    def place(name: str) -> int | None:
        return None if (value := number(text(name) or "")) is None else int(value)

    message = text("message", "reason", "description", "note", "title") or ""
    tagged = re.match(r"\s*\[([A-Za-z-]+)\]", message)
    return Finding(
        message,
        text("criterion", "dimension"),
        text("error", "type"),
        slug(text("severity") or (tagged[1] if tagged else WARN)),
        text("quote", "text", "span"),
        place("start"),
        place("end"),
        place("entry"),
    )


def scores_from_chances(table: Table) -> dict[str, pl.Series]:
    """Columns `p1`, `p2` and so on hold each score's probability. They give its mean and its likeliest value."""
    levels = {int(name[1:]): name for name in table.columns if re.fullmatch(r"p\d{1,3}", name)}
    if len(levels) < 2:
        return {}
    chances = pl.DataFrame([table.converted(name, number, pl.Float64) for _, name in sorted(levels.items())])
    total = pl.sum_horizontal(pl.all())
    expected = pl.sum_horizontal(level * pl.col(name) for level, name in levels.items()) / total
    likeliest = pl.concat_list(pl.all()).list.arg_max().replace_strict(dict(enumerate(sorted(levels))), default=None)
    found = chances.select(expected=pl.when(total > 0).then(expected), argmax=pl.when(total > 0).then(likeliest))
    return found.cast(pl.Float64).to_dict()
