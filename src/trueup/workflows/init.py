"""Writes a starter project."""

import shlex
from importlib.resources import files
from os import PathLike
from pathlib import Path

from trueup.domain.errors import InputError, shown
from trueup.domain.reports.written import Written

_EXAMPLES = {
    "support": (
        ("starter/trueup.toml", "starter/rubric.md", "support/cases.jsonl"),
        "trueup calibrate cases.jsonl --judge local:base",
    ),
    "transcript": (
        tuple(f"transcript/{name}" for name in ("cases.yaml", "known-issues.md", "lax.md", "tight.md")),
        "trueup calibrate cases.yaml --known-issues known-issues.md "
        "--rubric lax.md --rubric tight.md --judge local:base",
    ),
}


def init(folder: str | PathLike[str] = ".", example: str = "support") -> Written:
    """Write a rubric and example cases to start from. A file that exists is kept as it is."""
    if example not in _EXAMPLES:
        raise InputError(f"there is no example {shown(example)}: use {' or '.join(_EXAMPLES)}")
    sources, command = _EXAMPLES[example]
    report = Written(
        next=command if Path(folder).resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))} && {command}"
    )
    for source in sources:
        path = Path(folder, Path(source).name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(files("trueup").joinpath("examples", source).read_bytes())
            report.files.append(str(path))
        except OSError as error:
            if not path.is_file():
                raise InputError(f"{path}: cannot be written: {error.strerror}") from None
            report.notes.append(f"Kept {path} as it was.")
    if any(Path(path).stem == "cases" for path in report.files):
        report.notes.append("The cases are model-written, model-labelled examples: replace them with your own.")
    return report
