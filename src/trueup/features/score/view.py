"""Models' answers to an audit beside its baseline."""

from collections.abc import Iterator

from trueup.domain.errors import listed
from trueup.features.score.report import Metrics, ModelScore, ScoreReport
from trueup.render.blocks import Document, Heading, Intervals, Table, Words
from trueup.render.charts import share
from trueup.render.numbers import UNKNOWN, counted, percent

_HEADER = ("model", "responses", "agreement", "severity disagreements", "cite evidence", "unsupported claims")
_MANY_UNSUPPORTED = 0.2


def score_view(report: ScoreReport) -> Document:
    metrics, spreads = report.metrics, report.per_check_stability
    rows = [_row(model.name, model.sampled, model) for model in report.models]
    if len(rows) > 1:
        rows.append(_row("all", metrics.reviewed_responses, metrics))
    unstable = listed(f"{name} (spread {spreads[name]:g})" for name in metrics.unstable_checks)
    measurable = any(spread is not None for spread in spreads.values())
    blocks: Document = [
        Heading(f"{counted(len(report.models), 'model')} on {counted(len(report.sampled_checks), 'judgment check')}"),
        *_drawn(report.models),
        Table(rows, _HEADER),
        Words(f"Hallucinated check ids: {listed(metrics.hallucinated_check_ids) or 'none'}"),
        Words(f"Unstable checks: {unstable or ('none' if measurable else 'unknown, as no check has two scores')}"),
    ]
    if details := [(model.name, detail) for model in report.models for detail in _details(model)]:
        blocks.append(Table(details, ("model", "detail"), show_header=False))
    if unstable:
        blocks.append(Words("Models read the unstable checks differently: say what earns each score, and run again."))
    if (metrics.unsupported_claim_rate or 0) >= _MANY_UNSUPPORTED:
        blocks.append(Words("Many scores cite nothing: do not rely on the confidence that they state."))
    return [*blocks, Words(f"Wrote {report.out}.")] if report.out else blocks


def _drawn(models: list[ModelScore]) -> Iterator[Intervals]:
    for title, rate in (
        ("Agreement with the baseline", "agreement_rate"),
        ("Cites evidence", "evidence_citation_rate"),
    ):
        if rows := [share(model.name, value) for model in models if (value := getattr(model, rate)) is not None]:
            yield Intervals(title, "", rows)


def _row(name: str, responses: int, its: Metrics | ModelScore) -> list[str]:
    cited, unsupported = percent(its.evidence_citation_rate), percent(its.unsupported_claim_rate)
    return [name, str(responses), percent(its.agreement_rate), str(its.severity_disagreements), cited, unsupported]


def _details(model: ModelScore) -> Iterator[str]:
    differences = [
        f"{its.check} ({UNKNOWN if its.score is None else f'{its.score:g}'} against {its.baseline:g})"
        for its in model.disagreements
    ]
    for lead, names in (
        ("differs from the baseline on", differences),
        ("left out", model.omitted),
        ("gave no allowed score for", model.off_scale),
        ("cites what is not a source:", model.unknown_sources),
        ("answered checks that are not compared:", model.not_compared),
    ):
        if names:
            yield f"{lead} {listed(names)}"
