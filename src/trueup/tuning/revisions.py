"""Hands a revised rubric or skill to its owner."""

import difflib
import itertools
from pathlib import Path

from trueup.read.saving import save_text
from trueup.read.text import read_text
from trueup.tuning.report import HardeningReport


def diff(before: str, after: str, name: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), name, f"{name} (revised)", lineterm="")
    return "\n".join(lines)


def save_copy(source: Path, text: str, tag: str, folder: Path = Path()) -> Path:
    """Under a name that holds nothing else."""
    names = (f"{source.stem}.{tag}{f'-{number}' if number > 1 else ''}{source.suffix}" for number in itertools.count(1))
    path = next(its for name in names if not (its := folder / name).exists() or _holds(its, text))
    save_text(path, text)
    return path


def apply(path: Path, original: str, text: str, report: HardeningReport) -> bool:
    """Unless the file no longer holds `original`: a loop may run for an hour, and its user may have been editing."""
    if read_text(path) != original:
        report.notes.append(f"{path} was left as it is: it changed during the run.")
        return False
    report.notes.append(f"The original is kept in {save_copy(path, original, 'original')}.")
    # A link stays a link, a private file stays private, and Windows line ends stay, so that its diff is small.
    mode = path.stat().st_mode
    save_text(path.resolve(), text.replace("\n", "\r\n") if b"\r\n" in path.read_bytes() else text)
    path.chmod(mode)
    report.applied = True
    return True


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_text(encoding="utf-8", errors="replace") == text
