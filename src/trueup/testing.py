"""Assertions for a test suite. Their messages hold no case text, since test reports get published."""

from typing import Any

import trueup
from trueup.domain.arming import stage_key
from trueup.domain.errors import InputError
from trueup.domain.report import Report
from trueup.domain.result import CalibrationReport
from trueup.features.gate.report import CertificateReport, GateReport
from trueup.features.gate.standing import standings
from trueup.project.project import Project
from trueup.render.redact import without_case_text


class NotPassedError(AssertionError):
    def __init__(self, summary: str, report: Report) -> None:
        super().__init__(f"{summary}\n{trueup.format_report(without_case_text(report))}")
        self.report = report
        """With its case text."""


def assert_calibrated(*arguments: Any, **options: Any) -> CalibrationReport:
    """Takes what `trueup.calibrate` takes. What is unmeasured or cut short fails too."""
    report = trueup.calibrate(*arguments, **options)
    if not report.passed:
        raise NotPassedError("the judge is not shown to be calibrated", report)
    return report


def assert_certified() -> CertificateReport:
    """Every judge and rubric in the certificate is still the one that was measured. It makes no call."""
    report = trueup.verify_certificate()
    if not report.passed:
        raise NotPassedError("the certificate does not hold", report)
    return report


def assert_passes(work: str | None = None, *, stage: str | None = None, **options: Any) -> GateReport:
    """Takes what `trueup.gate` takes. A judge that is not armed proves nothing, so it fails, and is not paid for."""
    if not isinstance(work, str | None):
        raise InputError(f"the work must be text, not a {type(work).__name__}: write it out, as with json.dumps")
    with Project() as project:
        held = standings(project, stage_key(stage))
    if not any(standing.armed for standing in held):
        why = held[-1].reason if held else "see: trueup status"
        raise AssertionError(f"no judge is armed for the stage {stage_key(stage)!r} ({why})")
    report = trueup.gate(work, stage=stage, **options)
    if not report.passed:
        raise NotPassedError("the work was sent back" if report.sent_back else "there is no verdict", report)
    if not report.armed:
        raise NotPassedError("the judge is not armed", report)
    return report
