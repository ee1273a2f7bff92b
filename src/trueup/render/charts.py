"""Makes pictures of figures: of one result, and of several side by side."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from trueup.domain.report import Check
from trueup.domain.result import Distribution, PassRate, Result
from trueup.render.blocks import (
    Axis,
    Cell,
    Document,
    Dot,
    Gauge,
    Histogram,
    Interval,
    Intervals,
    Matrix,
    Scatter,
    Table,
    Tone,
    Words,
)
from trueup.render.checks import LOOKS, MARKS, figure, gauge_of, marks_of
from trueup.render.numbers import decimal, interval, money, percent

_MOST_NAMED = 6
"""Beyond this many, a dot goes by its rank."""
_SERIES = {"pass": Words("labelled good", "good"), "fail": Words("labelled bad", "bad"), "all": Words("cases")}


def result_figures(result: Result, address: str) -> Document:
    """`address` is the server's page of the result's cases."""
    blocks: Document = []
    if table := result.confusion:
        rows = [[name, *map(str, counts)] for name, counts in zip(table.classes, table.counts, strict=True)]
        plain = [Table(rows, ("label ↓  verdict →", *table.classes))] if len(table.classes) > 2 else []
        legend = "These are counts. The figures weigh each case, and so differ." * _is_weighted(result)
        blocks.append(Matrix("Labels against verdicts", legend, table.classes, table.counts, address, plain=plain))
    parts = result.breakdown
    if parts.by_length:
        legend = "Good and bad work, each halved by length. Without a bias, the halves are level."
        blocks.append(Intervals("Pass rate by length", legend, [_rate(its, None) for its in parts.by_length]))
    if parts.by_author:
        legend = "The upright line is the share that the labels pass."
        blocks.append(Intervals("Pass rate by author", legend, [_rate(its, its.labelled) for its in parts.by_author]))
    return [*blocks, _histogram(parts.scores)] if parts.scores else blocks


def _is_weighted(result: Result) -> bool:
    """Whether the agreement is not what the plain counts of its table would give."""
    counts, agreement = result.confusion.counts if result.confusion else [], result.figures.get("agreement")
    same, total = sum(row[place] for place, row in enumerate(counts)), sum(map(sum, counts))
    return agreement is not None and total > 0 and not math.isclose(agreement, same / total, abs_tol=1e-4)


def check_across(name: str, title: str, checks: Iterable[tuple[Cell, Check | None]]) -> Document:
    """One check of several results, on one axis."""
    known = [(who, check) for who, check in checks if check and check.value is not None]
    marks = sorted(mark for _, check in known for mark in marks_of(check))
    rows = []
    for who, check in known:
        caption = f"{figure(name, check)} {interval(check.low, check.high, LOOKS[name].style)}"
        if gauge := gauge_of(name, check, caption, (marks[0], marks[-1])):
            rows.append(Interval(who, figure(name, check), gauge, MARKS[check.state].tone))
    return [Intervals(title, "", rows)] if rows else []


def cost_against_kappa(results: Sequence[tuple[str, Result]]) -> Document:
    """Only the results whose cost is known, and only where costs differ."""
    known = [
        (name, result, usd, kappa)
        for name, result in results
        if (usd := result.figures.get("usd_per_1000")) is not None
        and (kappa := result.checks.get("kappa"))
        and kappa.value is not None
    ]
    if len({usd for *_, usd, _ in known}) < 2:
        return []
    dearest = max(usd for *_, usd, _ in known)
    step = 10 ** math.floor(math.log10(dearest))
    across = Axis(0, step * math.ceil(1.05 * dearest / step))
    up = Axis(-1 if any((kappa.value or 0) < 0 for *_, kappa in known) else 0, 1)
    dots = [
        Dot(
            name if len(known) <= _MOST_NAMED else str(result.rank or ""),
            f"{name}: kappa {decimal(kappa.value)} {interval(kappa.low, kappa.high)}, {money(usd)} per 1,000",
            across.at(usd),
            up.at(kappa.value or 0),
            up.at(kappa.low or 0),
            up.at(kappa.high or 0),
            MARKS[kappa.state].tone,
        )
        for name, result, usd, kappa in known
    ]
    bar = known[0][-1].bar
    return [
        Scatter(
            "Kappa against cost",
            "Across is the cost of 1,000 verdicts. The strong line is the target.",
            dots,
            [(50 * half, money(across.end * half / 2)) for half in range(3)],
            [(25 * quarter, decimal(up.start + (1 - up.start) * quarter / 4)) for quarter in range(5)],
            None if bar is None else up.at(bar),
        )
    ]


def share(
    name: str,
    value: float,
    low: float | None = None,
    high: float | None = None,
    *,
    line: float | None = None,
    tone: Tone = "plain",
) -> Interval:
    caption = f"{name}: {percent(value)} {interval(low, high, percent)}"
    return Interval(name, percent(value), Gauge(Axis(), value, low, high, caption, line), tone)


def _rate(rate: PassRate, line: float | None) -> Interval:
    return share(f"{rate.name} ({rate.n:,})", rate.value, rate.low, rate.high, line=line)


def _histogram(scores: Distribution) -> Histogram:
    series = [(_SERIES[name], counts) for name, counts in scores.counts.items()]
    axis, spans = Axis(scores.edges[0], scores.edges[-1]), list(pairwise(scores.edges))
    marked = [low + 0.5 for low, _ in spans] if scores.whole else scores.edges[::2]
    bands = [f"{low + 0.5:g}" if scores.whole else f"{low:.3g} to {high:.3g}" for low, high in spans]
    return Histogram("Scores", "", bands, [(axis.at(score), f"{score:.3g}") for score in marked], series)
