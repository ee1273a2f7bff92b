"""The first things to run: a demonstration, and a project to start from."""

import shlex
from collections.abc import Callable
from importlib.resources import files
from os import PathLike
from pathlib import Path

from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Progress
from trueup.domain.report import Written
from trueup.domain.result import CalibrationReport
from trueup.features.calibrate.api import calibrate
from trueup.project.project import JudgeSource

DEFAULT_JUDGE = "local:base"
SUPPORT = Path(__file__).parents[2] / "examples" / "support"


def demo(
    judge: JudgeSource = DEFAULT_JUDGE,
    *,
    budget: float | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> CalibrationReport:
    """Every case is judged under both rubrics, so that the two can be compared case for case."""
    rubrics = [SUPPORT / "vague.md", SUPPORT / "sharp.md"]
    report = calibrate(
        SUPPORT / "cases.jsonl",
        rubrics,
        judge,
        full=True,
        budget=budget,
        confirm=confirm,
        on_progress=on_progress,
    )
    vague, sharp = report.results
    report.notes.append("The cases are support answers, written and labelled by a model.")
    if vague.confusion and sharp.confusion and not report.stopped:
        (_, vague_fails), (vague_misses, _) = vague.confusion.counts
        (_, sharp_fails), (sharp_misses, _) = sharp.confusion.counts
        report.notes.append(
            f'Asked "Is this a good answer?", the judge let {vague_misses} bad answers through and sent '
            f"{vague_fails} good ones back. Asked the sharp rubric's narrow questions, it let {sharp_misses} "
            f"through and sent {sharp_fails} back."
        )
    report.notes.append("To measure a judge on your own cases, start with: trueup init")
    return report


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
