"""A rubric before and after."""

from collections.abc import Iterator

from trueup.features.improve.report import SHORTFALLS, BeforeAfter, Draft, Figures, ImprovementReport
from trueup.render.blocks import Axis, Cell, Diff, Document, Gauge, Heading, Interval, Intervals, Table, Words
from trueup.render.junit_items import Item, check_items
from trueup.render.numbers import counted, decimal, interval, percent
from trueup.tuning.view import pause

_MOST_LEFT = 10


def improvement_view(report: ImprovementReport) -> Document:
    blocks: Document = [Heading(report.about, _badge(report))]
    blocks += _drawn("Kappa on the hold-out", report.holdout)
    blocks += _drawn("Kappa on the tuning cases (optimistic)", report.tuning)
    if report.holdout:
        blocks += [Words(f"On {counted(report.holdout.cases, 'untouched case')}:"), _table(report.holdout)]
    if report.gain:
        blocks.append(Words(f"Change in kappa: {report.gain.value:+.2f} {interval(report.gain.low, report.gain.high)}"))
    if spread := report.spread:
        said = f"Spread on {spread.narrowed.n} of them: {spread.before:.2f} before, {spread.after:.2f} after."
        blocks.append(Words(said))
    if report.draft:
        blocks += _draft(report.draft, bool(report.changes))
    elif report.stop not in (None, "paused") and not report.improved:
        blocks.append(Words(_why_not(report), "unsure"))
    if report.tuning and report.changes:
        before, after = (decimal(figures.kappa) for figures in (report.tuning.before, report.tuning.after))
        blocks.append(
            Words(f"On the {report.tuning.cases} tuning cases, kappa went from {before} to {after} (optimistic):")
        )
    if report.changes:
        rows = [(f"{n}.", c.edit, f"{c.miss} ({c.item})") for n, c in enumerate(report.changes, 1)]
        blocks.append(Table(rows, ("", "change", "because")))
    if dropped := [attempt for attempt in report.tried if not attempt.kept]:
        said = f"Tried and dropped {counted(len(dropped), 'change')}; --json lists them."
        if report.diagnosis and not report.tried[-1].kept:
            last = report.tried[-1]
            effect = "it gained nothing" if last.gain is None else f"it moved kappa by {decimal(last.gain)}"
            said = f"Your last edit was not kept: {effect} on {counted(last.cases, 'case')}."
        blocks.append(Words(said, "quiet"))
    if report.diff:
        blocks.append(Diff.of(report.diff))
    if report.applied:
        blocks.append(Words(f"Wrote the changes to {report.rubric}.", "good"))
    elif report.improved and report.rubric != report.source:
        blocks.append(Words(f"The revised rubric is in {report.rubric}. Run again with --apply to replace yours."))
    elif report.draft and report.draft.file:
        blocks.append(Words(f"The draft is in {report.draft.file}. Read it, then grade it on new work with calibrate."))
    if report.diagnosis:
        blocks += pause(report.diagnosis, report.source, "ends the tuning and tests the result")
    return blocks


def _badge(report: ImprovementReport) -> Words | None:
    if report.stop in (None, "paused"):
        return None
    if report.draft and report.changes:
        return Words("UNCONFIRMED DRAFT", "unsure")
    return Words("IMPROVED", "good") if report.improved else Words("THE ORIGINAL STANDS", "unsure")


def _why_not(report: ImprovementReport) -> str:
    if report.holdout is None:
        if report.tuning and report.tuning.before.kappa == 1:
            cause = f"The judge made no error on the {report.tuning.cases} tuning cases"
        elif not report.tried:
            cause = "There was no change to try (a model given as --editor can propose some)"
        else:
            cause = "No change gained clearly on the tuning cases"
        return f"{cause}, so the hold-out was not spent."
    if report.stop == "overfit":
        return "Overfit: agreement on the hold-out is 15 or more points below that on the tuning cases."
    if report.gain is None:
        return "The revision gave no verdict on too many cases of the hold-out."
    step = (report.spread.narrowed if report.spread and report.gain.state == "waived" else report.gain).next
    return f"The hold-out, now spent, does not confirm a gain.{f' Next: {step}.' if step else ''}"


def _draft(draft: Draft, changed: bool) -> Document:
    sides = {"before": draft.before, "after": draft.after} if changed else {"now": draft.after}
    rows: list[list[Cell]] = [
        [kind.replace("_", " "), *(str(counts.get(kind, 0)) for counts in sides.values())]
        for kind in SHORTFALLS
        if kind != "no_verdict"
    ]
    scope = f"{counted(draft.cases, 'case')} with {counted(draft.issues, 'known issue')}"
    blocks: Document = [
        Words(f"Too few to hold any out: {scope}. These counts say nothing of other work."),
        Table(rows, ("", *sides)),
    ]
    if draft.left:
        blocks.append(Table([(its.miss, its.item) for its in draft.left[:_MOST_LEFT]], ("still to mend", "in")))
    return blocks


def _drawn(title: str, both: BeforeAfter | None) -> Document:
    sides = {"before": both.before, "after": both.after} if both else {}
    axis = Axis(min([0, *(its.low or 0 for its in sides.values())]), 1)
    rows = [
        Interval(name, decimal(its.kappa), Gauge(axis, its.kappa, its.low, its.high, interval(its.low, its.high)))
        for name, its in sides.items()
        if its.kappa is not None
    ]
    return [Intervals(title, "", rows)] if rows else []


def _table(both: BeforeAfter) -> Table:
    def row(name: str, figures: Figures) -> list[Cell]:
        kappa = f"{decimal(figures.kappa)} {interval(figures.low, figures.high)}"
        return [name, kappa, *map(percent, (figures.agreement, figures.false_fail, figures.false_pass))]

    return Table(
        [row("before", both.before), row("after", both.after)], ("", "kappa", "agreement", "false fails", "misses")
    )


def improvement_tests(report: ImprovementReport) -> Iterator[Item]:
    if report.gain:
        yield from check_items(report.about, {"gain": report.gain})
