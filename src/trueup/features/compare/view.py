"""A comparison, with the strongest kind of evidence first."""

from collections.abc import Iterator, Mapping, Sequence

from trueup.domain.errors import listed
from trueup.domain.judgment import CAUSES
from trueup.domain.report import State
from trueup.features.compare.report import Cell, ComparisonReport, Decision, FixtureResult, Labelled, Outcome, Version
from trueup.render.blocks import Diff, Document, Grid, GridRow, Heading, Richer, Table, Tone, Words
from trueup.render.junit_items import Item
from trueup.render.numbers import UNKNOWN, counted, decimal, interval, percent

_ROWS_SHOWN, _ROWS_DRAWN = 12, 200
_BADGES = {
    "better": Words("BETTER", "good"),
    "worse": Words("WORSE", "bad"),
    "no_detectable_difference": Words("NO DETECTABLE DIFFERENCE"),
    None: Words("NO DIRECTION", "unsure"),
}
_SECTIONS: Mapping[str, Sequence[str]] = {
    "Controls that moved": ("control_moved",),
    "Variance": ("variance_increased", "variance_reduced", "unstable"),
    "Stable disagreements": ("stable_disagreement",),
    "Disagreements, on too few trials to call stable": ("disagreement",),
    "No verdict in an arm": ("no_verdict",),
}
_TONES: Mapping[Outcome, Tone] = {"control_moved": "bad", "variance_increased": "bad", "variance_reduced": "good"}


def comparison_view(report: ComparisonReport) -> Document:
    moved = any(result.outcome == "control_moved" for result in report.fixtures.values())
    badge = Words("CONTROL MOVED", "bad") if moved and report.direction != "worse" else _BADGES[report.direction]
    blocks: Document = [Heading(f"{_named(report.old)} → {_named(report.new)} · {report.judge}", badge)]
    blocks.append(Words(_conclusion(report.test, report.direction) if report.test else f"No direction: {report.next}."))
    if report.labelled:
        blocks += _against_labels(report.labelled)
    for title, outcomes in _SECTIONS.items():
        shown = [(name, r) for outcome in outcomes for name, r in report.fixtures.items() if _shown_as(r) == outcome]
        blocks += _section(title, shown)
    blocks += [_grid(report), *_rate_shifts(report)]
    missed = [(name, result) for name, result in report.fixtures.items() if result.missed_expected]
    blocks += _section("Missed expected outcomes", sorted(missed, key=lambda row: row[1].missed_expected != ["new"]))
    if report.diff:
        blocks += [Heading("What changed"), Diff.of(report.diff)]
    if report.earlier:
        rows = [(it.run, _named(it.old), _named(it.new), _BADGES[it.direction].text.lower()) for it in report.earlier]
        blocks += [Heading("Earlier on these fixtures"), Table(rows, ("run", "old", "new", "direction"))]
    remarks = _remarks(report)
    return [*blocks, Richer([Heading("Remarks")]), *remarks] if remarks else blocks


def _named(version: Version) -> str:
    return f"{version.name} ({version.version})" if version.version else version.name


def _conclusion(test: Decision, direction: str | None) -> str:
    lead = {"better": "The new rubric is better", "worse": "The new rubric is worse"}.get(
        direction or "", "There is no detectable difference"
    )
    if test.basis == "kappa":
        reach = f"decided by its {percent(1 - test.level)} interval, {interval(test.low, test.high, _signed)}"
        return f"{lead}: kappa changes by {_signed(test.gain)} on {counted(test.n, 'labelled answer')} ({reach})."
    chance = "p < 0.001" if (test.p or 0) < 0.001 else f"p = {decimal(test.p, 3)}"
    return f"{lead} on the {counted(test.n, 'fixture')} tried, by unsteady and unexpected classes ({chance})."


def _against_labels(labelled: Labelled) -> Document:
    figures = (
        ("kappa", labelled.kappa, decimal, _signed),
        ("false fails", labelled.false_fail, _share, _points),
        ("false passes", labelled.false_pass, _share, _points),
    )
    rows = [
        (name, style(f.old), style(f.new), step(f.change), interval(f.low, f.high, step), f"{f.n:,}")
        for name, f, style, step in figures
        if f
    ]
    blocks: Document = [Table(rows, ("first trial", "old", "new", "change", "90% interval", "n"))] if rows else []
    for verb, ids in (("Fixed", labelled.fixed), ("Broke", labelled.broken)):
        blocks.append(Words(f"{verb} {counted(len(ids), 'case')}" + (f": {listed(ids, 8)}." if ids else ".")))
    return blocks


def _section(title: str, results: Sequence[tuple[str, FixtureResult]]) -> Document:
    if not results:
        return []
    header = ("fixture", "role", "expected", "old", "new", "outcome")
    rows = [
        (name, (r.role or "").replace("_", " "), " or ".join(r.expected), _tally(r.old), _tally(r.new), _outcome(r))
        for name, r in results[:_ROWS_SHOWN]
    ]
    used = [place for place in range(len(header)) if any(row[place] for row in rows)]
    blocks: Document = [Heading(title), Table([[row[p] for p in used] for row in rows], [header[p] for p in used])]
    if len(results) > _ROWS_SHOWN:
        blocks.append(Words(f"and {len(results) - _ROWS_SHOWN:,} more, which --json lists", "quiet"))
    return blocks


def _grid(report: ComparisonReport) -> Richer:
    ordered = sorted(report.fixtures.items(), key=lambda row: row[1].outcome == "identical")
    changed = sum(result.outcome != "identical" for result in report.fixtures.values())
    drawn = ordered[: min(max(changed, _ROWS_SHOWN), _ROWS_DRAWN)]
    rows = [
        GridRow(name, (r.role or "").replace("_", " "), (r.old.trials, r.new.trials), _outcome(r)) for name, r in drawn
    ]
    classes = sorted({name for _, r in drawn for name in (*r.old.classes, *r.new.classes)})
    some = f"{len(rows)} of {len(ordered):,} fixtures, those that differ ({changed:,}) first"
    title = "Every fixture" if len(rows) == len(ordered) else some
    return Richer(
        [Heading(title), Grid((f"old: {report.old.name}", f"new: {report.new.name}"), classes, rows)] * bool(rows)
    )


def _tally(cell: Cell) -> str:
    parts = [f"{name} ({count}/{len(cell.trials)})" for name, count in cell.classes.items()]
    if lost := cell.trials.count(None):
        parts.append(f"no verdict ({lost}/{len(cell.trials)})")
    return ", ".join(parts) or UNKNOWN


def _shown_as(result: FixtureResult) -> str:
    """A lone trial always agrees with itself."""
    return result.outcome.removeprefix("stable_") if result.under_sampled else result.outcome


def _outcome(result: FixtureResult) -> Words:
    parts = [_shown_as(result).replace("_", " ")]
    if result.outcome in _SECTIONS["Variance"]:
        parts.append(f"{counted(result.old.distinct, 'class', 'classes')} to {result.new.distinct}")
    if missed := result.missed_expected:
        parts.append(f"missed by {'both' if len(missed) > 1 else missed[0]}")
    if result.under_sampled:
        parts.append("under-sampled")
    return Words(", ".join(parts), _TONES.get(result.outcome, "plain"))


def _rate_shifts(report: ComparisonReport) -> Document:
    shifts = sorted(report.rates.items(), key=lambda item: -abs(item[1].new - item[1].old))[:_ROWS_SHOWN]
    rows = [(name, _share(s.old), _share(s.new), _points(s.new - s.old)) for name, s in shifts if s.new != s.old]
    return [Heading("Rate shifts, the weakest evidence"), Table(rows, ("class", "old", "new", "shift"))] if rows else []


def _remarks(report: ComparisonReport) -> Document:
    groups = {
        "Identical": [name for name, result in report.fixtures.items() if result.outcome == "identical"],
        "Under-sampled, with fewer than 3 verdicts in an arm": [
            name for name, result in report.fixtures.items() if result.under_sampled
        ],
    }
    remarks: Document = [Words(f"{title}: {listed(names)}.") for title, names in groups.items() if names]
    for side, version in (("old", report.old), ("new", report.new)):
        for cause, count in version.causes.items():
            remarks.append(Words(f"No verdict in {count:,} of the {side} rubric's answers: {CAUSES[cause]}."))
    return remarks


def _signed(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:+z.3f}"


def _share(value: float | None) -> str:
    return percent(value, 1)


def _points(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:+z.1%}"


_DIRECTIONS: Mapping[str | None, State] = {"worse": "fail", None: "unmeasured"}
_FIXTURES: Mapping[str, State] = {"control_moved": "fail", "no_verdict": "unmeasured"}


def comparison_tests(report: ComparisonReport) -> Iterator[Item]:
    message = report.direction or f"no direction: {report.next}"
    yield Item(report.about, "direction", _DIRECTIONS.get(report.direction, "pass"), message)
    for name, fixture in report.fixtures.items():
        if fixture.role or fixture.expected or fixture.outcome != "identical":
            missed = [f"{side} missed the expected class" for side in fixture.missed_expected]
            message = ", ".join([fixture.outcome, *missed, *["under-sampled"] * fixture.under_sampled])
            yield Item(report.about, name, _FIXTURES.get(fixture.outcome, "pass"), message)
