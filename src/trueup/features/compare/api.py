"""Is a new version of a rubric better or worse than the old one, on the same fixtures?"""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Progress
from trueup.domain.report import CostReport
from trueup.features.compare.folders import (
    NEW_ARM,
    OLD_ARM,
    fixture_folders,
    read_fixture_folders,
    read_iterations,
    trial_folders,
)
from trueup.features.compare.live import LiveComparison
from trueup.features.compare.recorded import compare_recorded
from trueup.features.compare.reply_field import is_path
from trueup.features.compare.report import ComparisonReport
from trueup.features.compare.two_runs import two_runs
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import RunSettings
from trueup.read.cases import CaseFile, read_cases
from trueup.read.labels import labelled
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import RubricSource
from trueup.read.table import Table, TableSource, read_table


def compare(
    cases: TableSource | None = None,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | None = None,
    *,
    verdicts: TableSource | None = None,
    labels: TableSource | None = None,
    old: str | None = None,
    new: str | None = None,
    field: str | None = None,
    trials: int = 3,
    fresh: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> ComparisonReport:
    """Compare two versions of a rubric on `cases`, a table or a folder of fixtures.

    `rubric` is the old version and then the new, which `judge` is asked with. Or `verdicts`, a table or a folder of
    iterations, holds trials of the variants `old` and `new`. Without it, those may be two files of verdicts.
    `labels` is a table of labels to join to the cases.
    Raises `InputError` for bad input.
    """
    rubrics, limits = several(rubric), RunSettings(budget, concurrency, confirm, on_progress)
    folder = _folder(cases)
    _require_path(field)
    if verdicts is None and folder and not (rubrics or judge) and trial_folders(folder):
        verdicts, cases = folder, cases if fixture_folders(folder) else None
    recorded = verdicts is not None or old is not None or new is not None
    if recorded and judge:
        raise InputError("give a judge with two rubrics, or recorded verdicts with --old and --new, not both")
    with Project(TableOptions.of(labels=labels, **reading)) as project:
        if not recorded:
            return _live(project, cases, rubrics, judge, field, trials).run(limits, fresh)
        if _folder(verdicts):
            old, new = old or OLD_ARM, new or NEW_ARM
        known, table, notes = _recording(cases, verdicts, (old, new), field, project.options)
        return compare_recorded(project, known, table, (old, new), rubrics, field, notes)


def estimate_comparison(
    cases: TableSource | None,
    rubric: Sequence[RubricSource] | None,
    judge: JudgeSource | None = None,
    *,
    labels: TableSource | None = None,
    field: str | None = None,
    trials: int = 3,
    fresh: bool = False,
    **reading: Unpack[ReadOptions],
) -> CostReport:
    """What the opening trials of `compare` would cost with the same arguments. It makes no call and needs no key."""
    _require_path(field)
    with Project(TableOptions.of(labels=labels, **reading)) as project:
        return project.with_account(_live(project, cases, several(rubric), judge, field, trials).cost(fresh))


def _require_path(field: str | None) -> None:
    if field is not None and not is_path(field):
        raise InputError(f"--field {shown(field)}: write a path such as severity or findings[0].autofix_class")


def _live(
    project: Project,
    cases: TableSource | None,
    rubrics: Sequence[RubricSource],
    judge: JudgeSource | None,
    field: str | None,
    trials: int,
) -> LiveComparison:
    if cases is None or len(rubrics) != 2:
        raise InputError(
            "give CASES --rubric OLD --rubric NEW, or recorded trials: --verdicts FILE --old NAME --new NAME"
        )
    homes = [folder] if (folder := _folder(cases)) else []
    homes += [Path(cases).resolve().parent] if isinstance(cases, str | PathLike) else []
    read = _cases(cases, project.options, needs_work=True)
    return LiveComparison(project, read, rubrics, judge, field, trials, homes)


def _recording(
    cases: TableSource | None,
    verdicts: TableSource | None,
    names: tuple[str | None, str | None],
    field: str | None,
    options: TableOptions,
) -> tuple[Table | None, Table, list[str]]:
    """The cases, where any are described, the trials, and notes on how they were read."""
    folder = _folder(verdicts)
    if cases is None and folder:
        cases = next((home for home in (folder, folder.resolve().parent) if _holds_fixtures(home)), None)
    elif cases is None and verdicts is None:
        cases = two_runs(*names, options)
    elif cases is None and not field:
        cases, verdicts = verdicts, None  # Roles and labels may stand beside the verdicts.
    read = None if cases is None else _cases(cases, options, needs_work=False)
    notes = list(read.notes) if read else []
    if folder:
        table = read_iterations(folder, set(read.cases.frame["id"]) if read else (), options)
        if len(pooled := table.spellings("iteration")) > 1:
            notes.append(
                f"The trials of {len(pooled)} iterations were pooled. If a rubric changed between them, "
                "choose with --where iteration=N."
            )
    elif verdicts is not None:
        table = read_table(verdicts, options, "verdicts")
    elif read and read.verdicts:
        table = read.verdicts
    elif runs := two_runs(*names, options):
        table = runs
    else:
        raise read.cases.missing("verdict") if read else InputError("--old and --new need --verdicts FILE")
    return read.cases if read else None, table, list(dict.fromkeys([*notes, *table.notes]))


def _cases(source: TableSource, options: TableOptions, needs_work: bool) -> CaseFile:
    folder = _folder(source)
    read = read_fixture_folders(folder, options, needs_work) if folder else read_cases(source, options)
    return labelled(read, options)


def _holds_fixtures(workspace: Path) -> bool:
    return bool(fixture_folders(workspace / "fixtures"))


def _folder(source: TableSource | None) -> Path | None:
    return Path(source) if isinstance(source, str | PathLike) and Path(source).is_dir() else None
