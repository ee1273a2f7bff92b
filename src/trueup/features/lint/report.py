"""What is wrong with rubric and anchor files, as far as reading them can tell."""

from typing import Literal

from pydantic import Field

from trueup.domain.report import Part, Report


class Problem(Part):
    file: str
    line: int
    severity: Literal["error", "warning"]
    rule: str
    message: str


class LintReport(Report):
    kind: str = "lint"
    files: list[str] = Field(default_factory=list)
    problems: list[Problem] = Field(default_factory=list)
