"""Runs as the ledger holds them."""

from trueup.domain.errors import InputError
from trueup.domain.report import Report, load_report, worst
from trueup.domain.result import CalibrationReport
from trueup.features.gate.corpus_report import corpus_report
from trueup.features.label.report import LabellingReport
from trueup.features.runs.report import DisagreementReport, RunList, RunSummary
from trueup.ledger import runs, scorings
from trueup.ledger.database import Ledger
from trueup.ledger.run_heads import newest_heads
from trueup.ledger.schema import judging as schema
from trueup.project.project import Project
from trueup.read.options import RowFilter, TableOptions

_RUNS_LISTED = 30
# These run all day by themselves, and would always be the latest.
_NOT_ROUTINE = schema.runs.c.kind.not_in(("gate", "watch"))


def report(run: str | None = None, *, where: RowFilter | None = None) -> Report:
    """The report of a run, by its id or the start of it, else the latest.

    `where` keeps some of a calibration's results, by `judge`, `variant` or `stage`.
    """
    with Project(TableOptions.of(where=where)) as project:
        ledger = _ledger(project)
        saved = (
            corpus_report()
            if not run and _corpus_is_latest(ledger)
            else load_report(_finished(ledger, run).report or "")
        )
        if isinstance(saved, LabellingReport) and saved.labelling:  # Labels go on arriving after their run has ended.
            from trueup.features.label.progress import label_progress

            kept_from_the_run = {name: getattr(saved, name) for name in ("run", "spend", "notes", "calibrate")}
            saved = label_progress(saved.labelling).model_copy(update=kept_from_the_run)
        if where and isinstance(saved, CalibrationReport):
            _narrow(saved, project.options)
        project.options.require_applied()
        return saved


def list_runs(limit: int = _RUNS_LISTED) -> RunList:
    """The latest runs, newest first, without those of the gate."""
    with Project() as project:
        summaries = []
        for row in newest_heads(_ledger(project), schema.runs.c.kind != "gate", limit=limit):
            saved = load_report(row.report) if row.report else None
            state, about = (saved.state, saved.about) if saved else (None, "")
            summaries.append(
                RunSummary(id=row.id, kind=row.kind, started=row.started, status=row.status, state=state, about=about)
            )
        return RunList(runs=summaries)


def errors(run: str | None = None, *, where: RowFilter | None = None) -> DisagreementReport:
    """The cases of a run on which the first trial's verdict is not the label, with the judge's reason."""
    from trueup.features.runs.errors import DIFFERS, Answers
    from trueup.read.table import Table, filtered  # A report or a list needs no polars.

    with Project(TableOptions.of(where=where)) as project:
        ledger = _ledger(project)
        row = _finished(ledger, run, judged=True)
        answers, saved = Answers.of(ledger, row), load_report(row.report or "")
        named = answers.rows.drop("trial", "score", "usd").with_columns(rubric="variant")
        differing = filtered(Table(named, f"run {row.id}"), project.options).frame.filter(DIFFERS)
        project.options.require_applied()
        found = DisagreementReport(run=row.id, state=saved.state, stopped=saved.stopped, notes=answers.notes)
        found.errors = answers.show(ledger, differing)
        return found


def _narrow(report: CalibrationReport, options: TableOptions) -> None:
    import polars as pl

    from trueup.read.table import Table, filtered

    names = [(place, r.judge, r.rubric, r.rubric, r.stage) for place, r in enumerate(report.results)]
    frame = pl.DataFrame(names, ["place", "judge", "variant", "rubric", "stage"], orient="row")
    kept = filtered(Table(frame, f"run {report.run}"), options).frame["place"]
    report.results, report.cheapest = [report.results[place] for place in kept], []
    report.state = worst(result.state for result in report.results)


def _ledger(project: Project) -> Ledger:
    if (ledger := project.ledger_if_any) is None:
        raise InputError("nothing has been run here yet. Start with: trueup calibrate")
    return ledger


def _corpus_is_latest(ledger: Ledger) -> bool:
    """Whether the last thing done was to capture a corpus or to score one."""
    if not (captures := scorings.all_captures(ledger)):
        return False
    last = runs.newest(ledger, _NOT_ROUTINE, limit=1)
    return not last or last[0].kind in ("scoring", "repeat") or last[0].started < captures[0].time


def _finished(ledger: Ledger, run: str | None, judged: bool = False) -> runs.RunRow:
    needed = schema.runs.c.judgments if judged else schema.runs.c.report
    found = [runs.find(ledger, run)] if run else runs.newest(ledger, needed.is_not(None), _NOT_ROUTINE, limit=1)
    if not found:
        raise InputError("no run has finished here yet. Start with: trueup calibrate")
    if found[0].report is None:
        raise InputError(f"run {found[0].id} has no report: it is still going, or was ended. Its command resumes it.")
    return found[0]
