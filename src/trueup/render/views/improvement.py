"""A rubric before and after."""

from trueup.domain.reports.improvement import BeforeAfter, Figures, ImprovementReport
from trueup.render.document import Cell, Document, Heading, Table, Words
from trueup.render.hardening import pause
from trueup.render.numbers import counted, decimal, interval, percent
from trueup.render.pictures import Axis, Diff, Gauge, Interval, Intervals


def view(report: ImprovementReport) -> Document:
    blocks: Document = [Heading(report.about, _badge(report))]
    blocks += _drawn("Kappa on the hold-out", report.holdout)
    blocks += _drawn("Kappa on the tuning cases (optimistic)", report.tuning)
    if report.holdout:
        blocks += [Words(f"On {counted(report.holdout.cases, 'untouched case')}:"), _table(report.holdout)]
    if report.gain:
        blocks.append(Words(f"Change in kappa: {report.gain.value:+.2f} {interval(report.gain.low, report.gain.high)}"))
    if report.stop not in (None, "paused") and not report.improved:
        blocks.append(Words(_why_not(report), "unsure"))
    if report.tuning and report.changes:
        before, after = (decimal(figures.kappa) for figures in (report.tuning.before, report.tuning.after))
        blocks.append(
            Words(f"On the {report.tuning.cases} tuning cases, kappa went from {before} to {after} (optimistic):")
        )
        rows = [(f"{n}.", c.edit, f"{c.miss} ({c.item})") for n, c in enumerate(report.changes, 1)]
        blocks.append(Table(rows, ("", "change", "because")))
    if dropped := [attempt for attempt in report.tried if not attempt.kept]:
        said = f"Tried and dropped {counted(len(dropped), 'change')}; --json lists them."
        if report.diagnosis and not report.tried[-1].kept:
            last = report.tried[-1]
            said = f"Your last edit was not kept: it moved kappa by {decimal(last.gain)} on {last.cases} cases."
        blocks.append(Words(said, "quiet"))
    if report.diff:
        blocks.append(Diff.of(report.diff))
    if report.applied:
        blocks.append(Words(f"Wrote the changes to {report.rubric}.", "good"))
    elif report.improved and report.rubric != report.source:
        blocks.append(Words(f"The revised rubric is in {report.rubric}. Run again with --apply to replace yours."))
    if report.diagnosis:
        blocks += pause(report.diagnosis, report.source, "ends the tuning and tests the result")
    return blocks


def _badge(report: ImprovementReport) -> Words | None:
    if report.stop in (None, "paused"):
        return None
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
    return (
        f"The hold-out, now spent, does not confirm a gain.{f' Next: {report.gain.next}.' if report.gain.next else ''}"
    )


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
