"""Writes a starter project."""

from importlib.resources import files
from os import PathLike
from pathlib import Path

from trueup.domain.errors import InputError
from trueup.domain.reports.written import Written

_STARTER = {
    "trueup.toml": "starter/trueup.toml",
    "rubric.md": "starter/rubric.md",
    "cases.jsonl": "support/cases.jsonl",
}


def init(folder: str | PathLike[str] = ".") -> Written:
    """Write settings, a rubric and example cases. A file that exists is kept as it is."""
    report = Written()
    for name, example in _STARTER.items():
        path = Path(folder, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(files("trueup").joinpath("examples", example).read_bytes())
            report.files.append(str(path))
        except OSError as error:
            if not path.is_file():
                raise InputError(f"{path}: cannot be written: {error.strerror}") from None
            report.notes.append(f"Kept {path} as it was.")
    if any(path.endswith(".jsonl") for path in report.files):
        report.notes.append("The cases are model-written, model-labelled examples: replace them with your own.")
    report.next = "trueup calibrate cases.jsonl --judge local:base"
    return report
