"""What a verdict table may hold besides verdicts: findings, tiers, scores before caps, each score's probability."""

import json
import re
from typing import Any

import polars as pl

from trueup.domain.case import structured
from trueup.domain.judgment import WARN, Finding
from trueup.domain.scale import FAIL, PASS, UNDECIDED, folded, number
from trueup.domain.slug import slug
from trueup.read.table import Table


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
