"""One judge on the packaged support answers, under a vague rubric and a sharp one."""

from collections.abc import Callable
from pathlib import Path

from trueup.domain.progress import Progress
from trueup.domain.reports.calibration import CalibrationReport
from trueup.workflows.calibrate import calibrate
from trueup.workflows.project import JudgeSource

DEFAULT_JUDGE = "local:base"
SUPPORT = Path(__file__).parents[1] / "examples" / "support"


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
