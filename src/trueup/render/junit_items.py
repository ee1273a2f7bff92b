"""What counts as a test in each kind of report."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from trueup.domain.report import Check, Report, State
from trueup.domain.result import CalibrationReport
from trueup.features.anchor.report import AnchorReport
from trueup.features.compare.report import ComparisonReport
from trueup.features.gate.report import GateReport, StatusReport, WatchReport
from trueup.features.improve.report import ImprovementReport
from trueup.features.label.report import LabellingReport
from trueup.features.lint.report import LintReport
from trueup.features.probe.report import ProbeReport
from trueup.features.runs.report import History
from trueup.features.skill.report import SkillReport
from trueup.render.numbers import interval

_DIRECTIONS: Mapping[str | None, State] = {"worse": "fail", None: "unmeasured"}
_FIXTURES: Mapping[str, State] = {"control_moved": "fail", "no_verdict": "unmeasured"}


class Item(NamedTuple):
    suite: str
    name: str
    state: State
    message: str = ""


def items(report: Report) -> Iterator[Item]:
    match report:
        case CalibrationReport():
            for result in report.results:
                yield from _checks(_title(result.stage, result.rubric, result.judge), result.checks)
        case ComparisonReport():
            said = report.direction or f"no direction: {report.next}"
            yield Item(report.about, "direction", _DIRECTIONS.get(report.direction, "pass"), said)
            for name, fixture in report.fixtures.items():
                if fixture.role or fixture.expected or fixture.outcome != "identical":
                    missed = [f"{side} missed the expected class" for side in fixture.missed_expected]
                    said = ", ".join([fixture.outcome, *missed, *["under-sampled"] * fixture.under_sampled])
                    yield Item(report.about, name, _FIXTURES.get(fixture.outcome, "pass"), said)
        case ProbeReport():
            yield from _checks(_title(report.about, "flaws"), report.flaws)
            yield from _checks(_title(report.about, "dressings"), report.dressings)
        case ImprovementReport() if report.gain:
            yield from _checks(report.about, {"gain": report.gain})
        case LabellingReport():
            yield from _checks(report.about, report.checks)
        case History() if report.runs:
            yield from _checks(_title(report.rubric, report.runs[-1].judge), report.runs[-1].checks)
        case SkillReport():
            for trial in report.scenarios:
                if trial.arm == "target":
                    said = f"accuracy {trial.accuracy:.0f}, {'all' if trial.critical else 'not all'} critical items met"
                    name = "hold-out" if trial.holdout else trial.scenario
                    yield Item(report.target, name, "pass" if trial.critical else "fail", said)
        case StatusReport():
            for pair in report.pairs:
                state: State = "pass" if pair.armed else "fail" if pair.arming else "unmeasured"
                yield Item(_title(pair.stage, pair.rubric), "armed", state, pair.reason)
        case WatchReport():
            for watched in report.pairs:
                said = watched.reason if watched.reason and watched.state == "fail" else ""
                yield Item(_title(watched.stage, watched.rubric), "still armed", watched.state, said)
        case GateReport():
            told = f"no verdict: {report.no_verdict}" if report.no_verdict else f"the verdict is {report.verdict}"
            advice = "" if report.armed or report.stopped_by_checks else ", and the judge only advises"
            yield Item(_title(report.stage, report.rubric), "gate", report.state, told + advice)
        case AnchorReport():
            yield from (Item("anchors", its.name, its.state, "\n".join(its.faults)) for its in report.anchors)
        case LintReport():
            for file in report.files:
                found = [problem for problem in report.problems if problem.file == file]
                lines = "\n".join(f"{file}:{its.line}: {its.severity}: {its.message} [{its.rule}]" for its in found)
                yield Item("lint", file, "fail" if any(its.severity == "error" for its in found) else "pass", lines)


def _title(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def _checks(suite: str, checks: Mapping[str, Check]) -> Iterator[Item]:
    for name, check in checks.items():
        figure = f"{_number(check.value)} {interval(check.low, check.high, _number)}".strip()
        limits = [f"{word} {limit:g}" for word, limit in (("target", check.bar), ("floor", check.floor)) if limit]
        measure = ", ".join([figure, *limits]) if figure else ""
        yield Item(suite, name, check.state, ": ".join(filter(None, (measure, check.next or check.note))))


def _number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):zg}"
