"""Collects responses to an audit from live judges."""

from collections.abc import Mapping, Sequence
from typing import Any

from trueup.checks.audit_metrics import Audit
from trueup.domain.audit import CONFIDENCES, ModelAnswers, Responses
from trueup.domain.errors import InputError
from trueup.domain.exchange import Draw
from trueup.domain.reports.score import ScoreReport
from trueup.judging.audit import audit_request, collect
from trueup.judging.judge import SingleJudge
from trueup.workflows.project import JudgeSource, Project, several
from trueup.workflows.run import Limits, Run


def score_live(
    audit: Audit, evidence: Mapping[str, Any], named: JudgeSource | Sequence[JudgeSource], limits: Limits, fresh: bool
) -> ScoreReport:
    labels = {audit.baseline.checks[name].confidence for name in audit.compared}
    confidences = sorted({*CONFIDENCES, *filter(None, labels)})
    with Project() as project:
        asked = []
        for judge in project.judges(several(named)):
            if not isinstance(judge, SingleJudge):
                raise InputError(f"{judge.name!r} is several models. Name each with a --judge of its own.")
            asked.append((judge, audit_request(judge, list(audit.compared.values()), evidence, confidences)))
        limits.approve(project, lambda: [collect(*pair, Draw(1, "unasked" if fresh else "")) for pair in asked])
        identity = [(judge.fingerprint, request.system, request.user) for judge, request in asked]
        with Run(project, "score", identity, limits, fresh=fresh) as run:
            outcomes = run.runner.run([collect(*pair, Draw(1, run.series)) for pair in asked])
            models = [
                outcome if isinstance(outcome, ModelAnswers) else ModelAnswers(name=judge.name, checks={})
                for (judge, _), outcome in zip(asked, outcomes, strict=True)
            ]
            report = audit.report(models, "live")
            report.responses = Responses(models=tuple(models))
            for model, outcome in zip(models, outcomes, strict=True):
                if isinstance(outcome, str):
                    report.notes.append(f"{model.name} gave no responses: {outcome}.")
            if not all(model.sampled for model in report.models):
                report.state = "unmeasured"
            return run.finish(report)
