"""One line a problem, in the form that editors can jump to."""

from collections.abc import Iterator

from trueup.features.lint.report import LintReport
from trueup.render.blocks import Document, Words
from trueup.render.junit_items import Item
from trueup.render.numbers import counted


def lint_view(report: LintReport) -> Document:
    errors = sum(problem.severity == "error" for problem in report.problems)
    found = f"{counted(errors, 'error')} and {counted(len(report.problems) - errors, 'warning')}"
    return [
        *(Words(f"{its.file}:{its.line}: {its.severity}: {its.message} [{its.rule}]") for its in report.problems),
        Words(
            f"{found if report.problems else 'No problem'} in {counted(len(report.files), 'file')}.",
            "bad" if errors else "good",
        ),
    ]


def lint_tests(report: LintReport) -> Iterator[Item]:
    for file in report.files:
        found = [problem for problem in report.problems if problem.file == file]
        lines = "\n".join(
            f"{file}:{problem.line}: {problem.severity}: {problem.message} [{problem.rule}]" for problem in found
        )
        yield Item("lint", file, "fail" if any(problem.severity == "error" for problem in found) else "pass", lines)
