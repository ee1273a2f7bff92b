"""Opens a labelling, lets people work on it, and exports what they said."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypeAlias, TypeGuard, Unpack

from trueup.domain.access import Action
from trueup.domain.errors import InputError, listed
from trueup.domain.exchange import Progress
from trueup.domain.judgment_table import SCHEMA
from trueup.domain.label_words import VERDICT, passing_values
from trueup.domain.report import Report
from trueup.domain.rubric import Rubric
from trueup.domain.usual_names import SLOT_MEANINGS
from trueup.features.gate.audit import audit_queue
from trueup.features.label.label_set import LabelSet
from trueup.features.label.progress import MARK_OF_AN_EXPORT, latest_labelling, progress_of
from trueup.features.label.report import LabellingReport
from trueup.features.label.sampling import Pool, at_most, real_work, recorded_pool
from trueup.ledger import labels, runs
from trueup.project.live import ask_everything
from trueup.project.project import JudgeSource, Project, several
from trueup.project.recorded import read_recording
from trueup.project.run import Run, RunSettings
from trueup.project.sampling import Sampling, open_run
from trueup.project.setups import line_up_setups
from trueup.read.cases import read_cases, require_work
from trueup.read.export import require_writable
from trueup.read.options import ReadOptions, TableOptions, set_options
from trueup.read.rubric import RubricSource
from trueup.read.table import TableSource
from trueup.read.verdict_files import read_verdicts

Session: TypeAlias = Callable[[LabellingReport], None]
"""Given the labelling as it stands (an empty one for the audit queue), it returns when people have finished."""

_KIND, _UNNAMED = "labelling", "labels"
_LIVE_POOL = 500


def label(
    cases: TableSource,
    rubric: RubricSource | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    verdicts: TableSource | None = None,
    out: str | PathLike[str] | None = None,
    name: str | None = None,
    holdout: float = 0.5,
    pool: int | None = None,
    trials: int = 2,
    seed: int = 0,
    budget: float | None = None,
    concurrency: int | None = None,
    batch: bool = False,
    engine: str | None = None,
    author: str | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    session: Session | None = None,
    **reading: Unpack[ReadOptions],
) -> LabellingReport:
    """Open a labelling of `cases`, or take it up again. After the `session`, its labels are exported to `out`.

    The first judge is the one measured; the others only guide the draw.
    """
    sampling, limits = (
        Sampling(trials, full=True),
        RunSettings(budget, concurrency, confirm, on_progress, batch, engine),
    )
    if not 0 <= holdout < 1:
        raise InputError("the hold-out is a share from 0 to under 1: write 30% as 0.3")
    if pool is not None and pool < 1:
        raise InputError("the pool must hold 1 case or more")
    out = Path(out or (f"{Path(cases).name.partition('.')[0]}." if _is_path(cases) else "") + "labelled.csv")
    require_writable(out, replaces=MARK_OF_AN_EXPORT, sparing=cases)
    with Project(TableOptions.of(**reading)) as project:
        _require_a_labeller(project, session)
        read, judges = read_cases(cases, project.options), several(judge)
        recorded = None if judges else read.verdicts
        if verdicts is not None:
            recorded = read_verdicts(verdicts, project.options, read.cases.frame["id"])
        notes = list(read.notes)
        table = real_work(read.cases, notes)
        table = at_most(table, pool or (table.frame.height if recorded else _LIVE_POOL), seed, notes)
        judged_by: list[tuple[str, object]] = [("--judge", its) for its in judges[:1]]
        if recorded:
            judged_by = [("--verdicts", cases if verdicts is None else verdicts), *_on_verdicts(project.options)]
        opening = _Opening(project, name, holdout, seed, str(out), [("--rubric", rubric), *judged_by], notes)
        if recorded:
            rubrics = project.rubrics(several(rubric), table.names("stage")[0])
            found = recorded_pool(read_recording(project, read.cases, recorded, rubrics, author), table, judges)
            with Run(project, _KIND, recorded.source, limits) as run:
                opened = opening.finish(run, found)
        else:
            lineup = line_up_setups(project, table, several(rubric), judges, author)
            courses, first = sampling.courses(lineup), lineup.arms[0]
            require_work(table, first.rubric, lineup.scale)  # A replayed judge needs none, but people do.
            with open_run(project, _KIND, lineup, courses, sampling, limits) as run:
                judgments = ask_everything(run.runner, courses, run.series)
                found = Pool(
                    lineup.corpus, lineup.scale, first.rubric, judgments, first.subject, first.judge.fingerprint
                )
                opened = opening.finish(run, found)
        if opened.labelling is None:
            return opened
        report = _worked_on(project, opened, session, out)
        report.run, report.spend, report.notes = opened.run, opened.spend, opened.notes
        runs.finish(project.ledger, run.id, "complete", report.model_dump_json())
        return report


def resume_labelling(*, out: str | PathLike[str] | None = None, session: Session | None = None) -> Report:
    """The labelling that was opened last, with no call to a judge. Where there is none, the audit queue."""
    with Project() as project:
        _require_a_labeller(project, session)
        if session and latest_labelling() is None and audit_queue(limit=0).waiting:
            session(LabellingReport())
            return audit_queue(limit=0)
        sheet = LabelSet.of(project, None)
        require_writable(out := Path(out or sheet.labelling.out), replaces=MARK_OF_AN_EXPORT)
        return _worked_on(project, progress_of(sheet, project.settings), session, out)


@dataclass(frozen=True)
class _Opening:
    project: Project
    name: str | None
    holdout: float
    seed: int
    out: str
    options: list[tuple[str, object]]
    notes: list[str]

    def finish(self, run: Run, pool: Pool) -> LabellingReport:
        if run.stopped:  # The cases that have verdicts so far are no fair part of the pool.
            return run.finish(LabellingReport(state="unmeasured", notes=self.notes))
        silence = pool.without_verdicts()
        ledger, name = self.project.ledger, (self.name or (pool.rubric.name if pool.rubric else _UNNAMED)).strip()
        labelling = pool.drawn(ledger, name.casefold(), self.holdout, self.seed)
        labelling = labelling.model_copy(
            update={
                "out": self.out,
                "options": _options(*self.options, *_on_the_rubric(self.project.options, pool.rubric)),
            }
        )
        sheet = LabelSet.of(self.project, labels.store_labelling(ledger, labelling))
        report = progress_of(sheet, self.project.settings)
        report.notes = [*self.notes, *pool.notes, *silence]
        if not any(sheet.answers) and (others := labels.other_names(ledger, labelling.name, set(sheet.keys))):
            report.notes.append(f"These cases have labels under {listed(others)}. If they apply, add --name NAME.")
        return run.finish(report)


def _require_a_labeller(project: Project, session: Session | None) -> None:
    """Without members, the page acts for whoever started it."""
    if session and not project.actor.signed_in:
        project.require(Action.LABEL)


def _worked_on(project: Project, opened: LabellingReport, session: Session | None, out: Path) -> LabellingReport:
    if session:
        session(opened)
    sheet = LabelSet.of(project, opened.labelling)
    report = progress_of(sheet, project.settings, out)
    if report.out and sheet.labelling.options is not None:
        report.calibrate = f"trueup calibrate {shlex.quote(report.out)} {sheet.labelling.options}".strip()
    return report


def _on_verdicts(options: TableOptions) -> list[tuple[str, str]]:
    """The export has our names for the columns, but the verdicts still have the user's."""
    named = [("--map", f"{ours}={theirs}") for ours, theirs in options.columns.items() if ours in SCHEMA]
    named += [("--pass", f"{VERDICT}={word}") for word in sorted(passing_values(options.passing, VERDICT))] * any(
        "verdict" in table.written for table in options.found.tables.values()
    )
    return named + [("--where", f"{name}={value}") for name, values in options.where.items() for value in values]


def _on_the_rubric(options: TableOptions, rubric: Rubric | None) -> list[tuple[str, str]]:
    """The export has our names and our labels, but a template still has the user's slots and answers."""
    if rubric is None:
        return []
    moved = [(name, column) for name, (column, *steps) in rubric.places.items() if name != column and not steps]
    words = passing_values(options.passing, VERDICT) if rubric.is_template else ()
    return [
        *(("--map", f"{name}={column}") for name, column in moved if SLOT_MEANINGS.get(name) != column),
        *(("--pass", f"{VERDICT}={word}") for word in sorted(words)),
        *set_options(options.constants),
    ]


def _options(*given: tuple[str, object]) -> str | None:
    """None where a value is an object, which no command can name."""
    named = [option for option in given if option[1] is not None]
    return shlex.join(str(word) for its in named for word in its) if all(_is_path(v) for _, v in named) else None


def _is_path(value: object) -> TypeGuard[str | PathLike[str]]:
    return isinstance(value, str | PathLike)
