"""A captured corpus as its judges scored it, and what that armed."""

from pydantic import Field

from trueup.domain.reports.base import Part, Spend
from trueup.domain.reports.calibration import CalibrationReport
from trueup.domain.reports.status import Pair


class ScoringRow(Part):
    """Where one judge and rubric stand on the corpus. It can be read while a run goes on."""

    stage: str
    rubric: str
    judge: str
    scoring_run: str
    repeat_run: str | None = None
    status: str
    """That of the later of the two runs."""
    done: int = 0
    total: int = 0
    models: list[str] = Field(default_factory=list)
    spend: Spend = Field(default_factory=Spend)
    """By this judge on this stage, in completed runs."""


class ScoringReport(CalibrationReport):
    kind: str = "scoring"
    name: str | None = None
    description: str | None = None
    scoring_run: str | None = None
    pairs: list[Pair] = Field(default_factory=list)
    runs: list[ScoringRow] = Field(default_factory=list)
    unfinished_spend: Spend | None = None
    """By the corpus's failed, incomplete and running runs."""
    command: str | None = None
    """What scores the corpus, as it was last scored. Only a corpus's report has it."""


REPORT = ScoringReport
