"""The main job: can this judge, with this rubric, be trusted to act alone?"""

from collections.abc import Callable, Sequence

from trueup.domain.errors import InputError
from trueup.domain.progress import Progress
from trueup.domain.reports.calibration import CalibrationReport
from trueup.domain.reports.cost import CostReport
from trueup.domain.table_options import ColumnMap, RowFilter, TableOptions
from trueup.read.cases import read_cases
from trueup.read.rubric import RubricSource
from trueup.read.table import TableSource, read_table
from trueup.workflows.arms import line_up_arms, several
from trueup.workflows.calibrate_live import Sampling, calibrate_live, cost_of
from trueup.workflows.calibrate_recorded import calibrate_recorded
from trueup.workflows.project import JudgeSource, Project
from trueup.workflows.run import Limits


def calibrate(
    cases: TableSource,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    verdicts: TableSource | None = None,
    trials: int = 2,
    full: bool = False,
    seed: int = 0,
    fresh: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    author: str | None = None,
    columns: ColumnMap | None = None,
    where: RowFilter | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> CalibrationReport:
    """Measure each judge and rubric against the labels of `cases`.

    Without `judge`, recorded verdicts are measured: `verdicts`, or those that stand beside the cases. Failing
    that, the judge is the one in `trueup.toml`. Raises `InputError` for bad input.
    """
    sampling, limits = Sampling(trials, full, seed, fresh), Limits(budget, concurrency, confirm, on_progress)
    if judge and verdicts is not None:
        raise InputError("give a judge or recorded verdicts, not both")
    with Project(TableOptions.of(columns, where)) as project:
        read = read_cases(cases, project.options)
        recorded = read.verdicts if verdicts is None else read_table(verdicts, project.options, "verdicts")
        if recorded and not judge:
            return calibrate_recorded(project, read.cases, recorded, several(rubric), author)
        lineup = line_up_arms(project, read.cases, several(rubric), several(judge), author)
        return calibrate_live(project, lineup, sampling, limits)


def estimate(
    cases: TableSource,
    rubric: RubricSource | Sequence[RubricSource] | None = None,
    judge: JudgeSource | Sequence[JudgeSource] | None = None,
    *,
    trials: int = 2,
    full: bool = False,
    fresh: bool = False,
    columns: ColumnMap | None = None,
    where: RowFilter | None = None,
) -> CostReport:
    """What `calibrate` would cost with the same arguments. It makes no call and needs no key."""
    with Project(TableOptions.of(columns, where)) as project:
        read = read_cases(cases, project.options)
        if read.verdicts and not judge:
            return CostReport()
        lineup = line_up_arms(project, read.cases, several(rubric), several(judge))
        return cost_of(project, lineup, Sampling(trials, full, fresh=fresh))
