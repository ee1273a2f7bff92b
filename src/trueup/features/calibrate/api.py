"""The main job: can this judge, with this rubric, be trusted to act alone?"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

from trueup.domain.errors import InputError
from trueup.domain.exchange import Progress
from trueup.domain.report import CostReport
from trueup.domain.result import CalibrationReport
from trueup.features.calibrate.recorded import calibrate_recorded
from trueup.project.case_file import read_with_issues
from trueup.project.issue_matching import Matching
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import RunSettings
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import RubricSource
from trueup.read.table import TableSource
from trueup.read.verdict_files import read_verdicts


def calibrate(
    cases: TableSource,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    verdicts: TableSource | Sequence[str | PathLike[str]] | None = None,
    labels: TableSource | None = None,
    known_issues: str | PathLike[str] | None = None,
    matcher: JudgeSource | None = None,
    overrule: Mapping[str, bool] | None = None,
    trials: int | None = None,
    full: bool = False,
    seed: int = 0,
    fresh: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    batch: bool = False,
    engine: str | None = None,
    author: str | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> CalibrationReport:
    """Measure each judge and rubric against the labels, known issues and controls of `cases`.

    Without `judge`, recorded verdicts are measured: `verdicts`, or those that stand beside the cases. Failing
    that, the judge is the one in `trueup.toml`. `labels` is a table of labels to join to the cases.
    Raises `InputError` for bad input.
    """
    limits = RunSettings(budget, concurrency, confirm, on_progress, batch, engine)
    if judge and verdicts is not None:
        raise InputError("give a judge or recorded verdicts, not both")
    with Project(TableOptions.of(labels=labels, **reading)) as project:
        read = read_with_issues(project, cases, known_issues, with_work=verdicts is None)
        ids = read.cases.frame["id"]
        recorded = read.verdicts if verdicts is None else read_verdicts(verdicts, project.options, ids)
        matching = Matching(project.judge(matcher, Path.cwd()) if matcher else None, overrule or {})
        if recorded and not judge:
            return calibrate_recorded(
                project, read.cases, recorded, several(rubric), author, limits, matching, read.notes
            )
        # Recorded verdicts start without these.
        from trueup.features.calibrate.live import calibrate_live
        from trueup.project.sampling import Sampling
        from trueup.project.setups import line_up_with_anchors

        sampling = Sampling(trials, full, seed, fresh)
        lineup = line_up_with_anchors(project, read.cases, several(rubric), several(judge), author)
        return calibrate_live(project, lineup, sampling, limits, matching, read.notes)


def estimate(
    cases: TableSource,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    labels: TableSource | None = None,
    known_issues: str | PathLike[str] | None = None,
    trials: int | None = None,
    full: bool = False,
    fresh: bool = False,
    batch: bool = False,
    **reading: Unpack[ReadOptions],
) -> CostReport:
    """What `calibrate` would cost with the same arguments. It makes no call and needs no key."""
    from trueup.features.calibrate.live import cost_of
    from trueup.project.sampling import Sampling
    from trueup.project.setups import line_up_with_anchors

    with Project(TableOptions.of(labels=labels, **reading)) as project:
        read = read_with_issues(project, cases, known_issues, with_work=True)
        if read.verdicts and not judge:
            return project.with_account(CostReport())
        lineup = line_up_with_anchors(project, read.cases, several(rubric), several(judge))
        return project.with_account(cost_of(project, lineup, Sampling(trials, full, fresh=fresh), batch))
