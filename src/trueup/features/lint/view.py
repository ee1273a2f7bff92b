"""One line a problem, in the form that editors can jump to."""

from trueup.features.lint.report import LintReport
from trueup.render.blocks import Document, Words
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
