"""`<rubric>-runs.md`, the audit trail in the user's repository. Runs are added to it, and none is removed."""

import re
from collections import Counter
from statistics import fmean

from trueup.domain.errors import listed
from trueup.domain.reports.history import Entry, History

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


def _section(number: int, entry: Entry) -> str:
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
