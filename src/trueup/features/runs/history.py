"""The audit trail of one rubric: every run of every version, and the status of the file as it stands."""

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from statistics import fmean

from trueup.domain.errors import InputError, listed, shown
from trueup.domain.report import load_report
from trueup.domain.result import CalibrationReport, Result
from trueup.domain.rubric import Rubric
from trueup.features.runs.report import History, HistoryRow
from trueup.ledger import runs
from trueup.ledger.database import Ledger
from trueup.ledger.rubrics import last_word
from trueup.ledger.schema import judging as schema
from trueup.project.project import Project
from trueup.read.git import GitError, git
from trueup.read.rubric import parse_rubric, read_rubric
from trueup.read.saving import save_text
from trueup.read.text import read_text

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


def _entry(row: runs.RunRow, result: Result) -> HistoryRow:
    issues = result.grading.issues if result.grading else []
    return HistoryRow(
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


_FOOTER = re.compile(r"\n---\n+Status: .*\n(?:Calibrating commit: .*\n?)?")
_NUMBER = re.compile(r"^## Run (\d+)", re.MULTILINE)


def runs_file(history: History, existing: str) -> str:
    """The file may hold runs from another checkout's ledger, or written by hand."""
    text = _FOOTER.sub("", existing).strip() or f"# Calibration Runs — {_plain(history.rubric)}"
    new = [entry for entry in history.runs if f"Run id: {entry.run}" not in text]
    first = max(map(int, _NUMBER.findall(text)), default=0) + 1
    sections = [_section(number, entry) for number, entry in enumerate(new, first)]
    footer = f"---\n\nStatus: {history.status} (version {history.version or 'unknown'})"
    if history.status != "uncalibrated":
        footer += f"\nCalibrating commit: {history.commit or 'none yet: this version is not committed'}"
    elif history.calibrated_by is None and (kept := _FOOTER.search(existing)) and f"{history.version})" in kept[0]:
        footer = kept[0].strip()  # This ledger has settled nothing of the version that the file speaks of.
    return "\n\n".join([text, *sections, footer]) + "\n"


def _section(number: int, entry: HistoryRow) -> str:
    # Controls are scored in order to be told apart, so their mean would say nothing.
    cases = [case for case in entry.cases if case.flawed and not case.role] or entry.cases
    tiers = Counter(case.tier for case in cases)
    names = dict.fromkeys(name for case in cases for name in case.criteria)
    given = {name: [score for case in cases if (score := case.criteria.get(name)) is not None] for name in names}
    dimensions = ", ".join(f"{_plain(name)}: {fmean(its):.1f}" for name, its in given.items() if its)
    spread, known = entry.checks.get("spread"), entry.found + len(entry.missed) + entry.undecided
    undecided = f" ({entry.undecided} undecided)" if entry.undecided else ""
    notes = [f"{name} {check.state}" for name, check in entry.checks.items() if check.state != "pass"]
    notes += [f"missed issues in {listed(map(_plain, dict.fromkeys(entry.missed)), 5)}"] if entry.missed else []
    lines = {
        "Rubric version": entry.version or "unknown",
        "Inputs": f"{listed((_plain(case.id) for case in cases), 5)} (corpus {entry.corpus})".strip(),
        "Verdict": next(iter(tiers)) if len(tiers) == 1 else listed(f"{n} {tier}" for tier, n in tiers.items()),
        "Overall": cases and f"{fmean(case.scores[0] for case in cases):.2f}/10" + " (mean)" * (len(cases) > 1),
        "Dimensions": dimensions and f"{{ {dimensions} }}",
        "Detection rate": known and f"{entry.found}/{known}{undecided}",
        "Variance window": spread and spread.value is not None and f"{spread.value:.2f} before caps",
        "Notes": "; ".join([entry.status or entry.state, *notes]),
        "Judge": _plain(entry.judge),
        "Run id": entry.run,
    }
    return "\n".join([f"## Run {number} — {entry.time}", *(f"{key}: {its or 'N/A'}" for key, its in lines.items())])


def _plain(name: str) -> str:
    """A user's name for something, on one line, and as code where it could be read as Markdown."""
    name = " ".join("".join(mark if mark.isprintable() else " " for mark in name).split())
    return name if re.fullmatch(r"[\w ./:-]*", name) and "//" not in name else f"`{name.replace('`', '')}`"
