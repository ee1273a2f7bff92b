"""What live and recorded comparisons share: where a class is read, and how a run ends."""

from collections.abc import Mapping, Sequence

import polars as pl

from trueup.domain.rubric import Rubric
from trueup.domain.scale import Scale
from trueup.features.compare.analysis import ComparisonData, assess
from trueup.features.compare.fixtures import Fixture
from trueup.features.compare.reply_field import names_a_field
from trueup.features.compare.report import ComparisonReport, Iteration
from trueup.ledger.run_heads import newest_heads
from trueup.ledger.schema import judging as schema
from trueup.project.leakage import record_exposure
from trueup.project.project import Project
from trueup.project.run import Run
from trueup.read.scales import infer_scale
from trueup.read.table import Table

_ITERATIONS_SHOWN = 10


def fields_of(fixtures: Mapping[str, Fixture], field: str | None, texts: Sequence[str]) -> dict[str, str | None]:
    """Each fixture's own metric where that is a field that `texts` know, else `field`. None is the plain verdict."""

    def path(metric: str | None) -> str | None:
        if not metric or (field or "").endswith(f".{metric}") or not names_a_field(metric, texts):
            return field
        return metric

    paths = {metric: path(metric) for metric in {fixture.metric for fixture in fixtures.values()}}
    paths = {metric: None if found in ("verdict", "$.verdict") else found for metric, found in paths.items()}
    return {name: paths[fixture.metric] for name, fixture in fixtures.items()}


def field_scale(rubrics: Sequence[Rubric], cases: Table) -> Scale:
    """The scale of a field: the classes that the rubrics declare, else that of the labels, else open."""
    if declared := [rubric.answers for rubric in rubrics if rubric.classes]:
        return joint_scale(declared)
    return infer_scale(cases, None) if cases.spellings("label") else Scale("classes", ())


def joint_scale(scales: Sequence[Scale]) -> Scale:
    """A new version may add or drop a class."""
    classes = dict.fromkeys(name for scale in scales for name in scale.classes)
    return Scale("classes", tuple(classes), passing=frozenset().union(*(scale.passing for scale in scales)))


def concluded(
    project: Project, run: Run, report: ComparisonReport, evidence: ComparisonData, no_direction: str | None = None
) -> ComparisonReport:
    assess(report, evidence, project.settings.bars["decided_rows"], no_direction)
    report.earlier = _earlier(project, report)
    if report.labelled and any(result.missed_expected for result in report.fixtures.values()):
        record_exposure(project.ledger, evidence.corpus.id)  # The report names the cases that were judged wrongly.
    names = {"old": report.old.name, "new": report.new.name}
    named = pl.col("variant").replace(names) if report.old.name != report.new.name else pl.col("variant")
    return run.finish(report, evidence.spelled.with_columns(named))


def _earlier(project: Project, report: ComparisonReport) -> list[Iteration]:
    """The latest run of each other pair of versions that this judge compared on these fixtures."""
    table = schema.runs.c
    alike = table.corpus == report.corpus, table.kind == report.kind, table.status == "complete"
    found: dict[tuple[str, ...], Iteration] = {}
    for row in newest_heads(project.ledger, *alike, limit=_ITERATIONS_SHOWN):
        past = ComparisonReport.model_validate_json(row.report or "")
        if past.judge == report.judge and _pair(past) != _pair(report):
            found.setdefault(_pair(past), Iteration(run=row.id, old=past.old, new=past.new, direction=past.direction))
    return list(reversed(found.values()))


def _pair(report: ComparisonReport) -> tuple[str, ...]:
    return tuple(side.version or side.name for side in (report.old, report.new))
