"""The runs in a ledger."""

from pydantic import Field

from trueup.domain.reports.base import Part, Report, State


class RunSummary(Part):
    id: str
    kind: str
    started: str
    status: str
    state: State | None = None
    about: str = ""


class RunList(Report):
    kind: str = "run_list"
    runs: list[RunSummary] = Field(default_factory=list)


REPORT = RunList
