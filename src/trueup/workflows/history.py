"""The audit trail of one rubric: every run of every version, and the status of the file as it stands."""

from os import PathLike
from pathlib import Path

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.reports.base import load_report
from trueup.domain.reports.calibration import CalibrationReport, Result
from trueup.domain.reports.history import Entry, History
from trueup.domain.rubric import Rubric
from trueup.ledger import runs
from trueup.ledger.database import Ledger
from trueup.ledger.rubric_status import last_word
from trueup.ledger.schema import judging as schema
from trueup.read.git import GitError, git
from trueup.read.rubric import parse_rubric, read_rubric
from trueup.read.runs_file import runs_file
from trueup.read.saving import save_text
from trueup.read.text import read_text
from trueup.workflows.project import Project

_MEASURING = ("calibration", "scoring", "repeat")
_COMMITS_SEARCHED = 50


def history(rubric: str | PathLike[str], *, write: bool = True) -> History:
    """`rubric` is its file or its name. `write` adds the runs to `<rubric>-runs.md`, beside the file."""
    with Project() as project:
        path = _file_of(project, Path(rubric))
        current = read_rubric(path) if path else None
        name = current.name if current else str(rubric)
        ledger = project.ledger_if_any
        measured = _measured(ledger) if ledger else []
        own = [(row, result) for row, result in measured if _is_of(result, name, current)]
        if not (ledger and own):
            known = listed(dict.fromkeys(result.rubric for _, result in measured if result.rubric))
            raise InputError(f"no run here used the rubric {shown(name)}." + (f" Runs used: {known}" if known else ""))
        report = History(rubric=name, runs=[_entry(row, result) for row, result in own])
        if path and current:
            report.version = current.version
            if settled := last_word(ledger, current.version):
                report.status, report.calibrated_by = settled.data["status"], settled.data["run"]
                report.commit = _commit_of(path, current)
            elif any(entry.status in ("provisional", "strong") for entry in report.runs):
                report.notes.append("The rubric was edited after it was calibrated: calibrate it again.")
        else:
            report.notes.append("Give the rubric's file, not its name, to learn its present status.")
        if write:
            file = (path.parent if path else Path()) / f"{Path(name).name}-runs.md"
            save_text(file, runs_file(report, read_text(file) if file.exists() else ""))
            report.file = str(file)
        return report


def measured_rubrics() -> dict[str, History]:
    """The runs of every rubric in the ledger, the last measured first. It reads no file."""
    found: dict[str, History] = {}
    with Project() as project:
        ledger = project.ledger_if_any
        for row, result in _measured(ledger) if ledger else ():
            if name := _name_of(result):
                found[name] = found.pop(name) if name in found else History(rubric=name)
                found[name].runs.append(_entry(row, result))
    return dict(reversed(found.items()))


def _file_of(project: Project, given: Path) -> Path | None:
    settings = project.settings
    configured = filter(None, (settings.rubric, *(stage.rubric for stage in settings.stages.values())))
    named = [settings.root / file for file in configured if Path(file).stem == str(given)]
    nearby = [Path(f"{given}{ending}") for ending in ("", "/SKILL.md", ".md", ".yaml", ".yml", ".json", ".txt")]
    return next((file for file in (*nearby, *named) if file.is_file()), None)


def _measured(ledger: Ledger) -> list[tuple[runs.RunRow, Result]]:
    rows = runs.newest(ledger, schema.runs.c.kind.in_(_MEASURING), schema.runs.c.report.is_not(None))
    reports = ((row, load_report(row.report or "")) for row in reversed(rows))
    return [(row, result) for row, saved in reports if isinstance(saved, CalibrationReport) for result in saved.results]


def _name_of(result: Result) -> str:
    """Two versions in one run are told apart by an ending on their names."""
    return (result.rubric or "").removesuffix(f" {(result.rubric_version or '')[:6]}")


def _is_of(result: Result, name: str, current: Rubric | None) -> bool:
    return _name_of(result) == name or (current is not None and result.rubric_version == current.version)


def _entry(row: runs.RunRow, result: Result) -> Entry:
    issues = result.grading.issues if result.grading else []
    return Entry(
        run=row.id,
        time=row.started,
        version=result.rubric_version,
        judge=result.judge,
        stage=result.stage,
        corpus=row.corpus,
        state=result.state,
        status=result.status,
        checks=result.checks,
        cases=result.grading.cases if result.grading else [],
        found=sum(bool(match.detected) for match in issues),
        missed=[match.case for match in issues if match.detected is False],
        undecided=sum(match.detected is None for match in issues),
    )


def _commit_of(path: Path, rubric: Rubric) -> str | None:
    """The newest commit that changed the file and left it as this version."""
    for commit in _git(path, "log", f"-{_COMMITS_SEARCHED}", "--format=%H", "--", path.name).split():
        try:
            text = _git(path, "cat-file", "blob", f"{commit}:./{path.name}")
            if parse_rubric(text, path).version == rubric.version:
                return commit
        except InputError:
            continue  # An earlier draft need not be a valid rubric.
    return None


def _git(beside: Path, *arguments: str) -> str:
    """Empty outside a repository, or without git."""
    try:
        said = git(beside.parent, "--literal-pathspecs", *arguments)
    except GitError:
        return ""
    return said.decode("utf-8-sig", "replace").replace("\r\n", "\n")
