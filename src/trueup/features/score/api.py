"""Scores models' responses to an audit against its baseline. Offline, unless a judge is named."""

import os
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from trueup.domain.errors import InputError, StorageError, listed
from trueup.domain.exchange import Draw, Progress
from trueup.features.score.metrics import Audit
from trueup.features.score.prompts import audit_request, collect
from trueup.features.score.report import ScoreReport
from trueup.judging.judge import SingleJudge
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import Run, RunSettings
from trueup.read.checklist import (
    CONFIDENCES,
    CheckResponse,
    ModelAnswers,
    Responses,
    Snapshot,
    read_checklist,
    read_document,
    read_responses,
)
from trueup.read.saving import save_text

_CI_VARIABLES = ("CI", "GITHUB_ACTIONS", "GITLAB_CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION")


def score(
    rubric: str | PathLike[str],
    snapshot: str | PathLike[str],
    responses: str | PathLike[str] | None = None,
    *,
    mock: bool = False,
    judge: "JudgeSource | Sequence[JudgeSource] | None" = None,
    live: bool = False,
    out: str | PathLike[str] | None = None,
    fresh: bool = False,
    budget: float | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> ScoreReport:
    """Give one of `responses`, `mock` and `judge`. In CI a judge is asked only with `live`."""
    if (responses is not None) + mock + bool(judge) != 1:
        raise InputError("give one of --responses FILE, --mock and --judge SPEC")
    if live and not judge:
        raise InputError("--live needs a judge to ask: --judge SPEC")
    if judge and not live and _in_ci():
        raise InputError("this is CI, where a judge is asked only with --live. Nothing was sent.")
    frozen = Snapshot(Path(snapshot))
    audit = Audit(read_checklist(Path(rubric)), frozen.baseline, frozen.rubric_version)
    if not audit.compared:
        raise InputError(f"{frozen.path}: none of {listed(audit.checklist.sampled)} applies and has a score")
    if out is not None:
        _require_free(Path(out), collecting=bool(judge))

    if judge:
        from trueup.project.run import RunSettings

        pass

        report = score_live(audit, frozen.evidence, judge, RunSettings(budget, None, confirm, on_progress), fresh)
    elif responses is None:
        report = audit.report(_mock_models(audit), "mock")
    else:
        report = audit.report(read_responses(Path(responses)).models, "pre_collected")
        if not report.metrics.reviewed_responses:
            raise InputError(f"{responses}: no response is to a check that is compared ({listed(audit.compared)})")
        pass

        keep(report)
    if out is not None and not report.stopped:
        report.out = str(out)
        save_text(Path(out), report.model_dump_json(indent=2) + "\n")
    return report


def _in_ci() -> bool:
    return any(os.environ.get(name, "").strip().casefold() not in ("", "0", "false") for name in _CI_VARIABLES)


def _require_free(out: Path, collecting: bool) -> None:
    """Only an earlier result may be overwritten, which spares the baseline, the rubric and the responses."""
    if not out.exists() or (out.is_file() and not out.stat().st_size):
        return
    try:
        earlier = read_document(out)
    except InputError:
        earlier = {}
    if not {"metrics", "per_check_stability"} <= earlier.keys():
        raise InputError(f"{out}: exists and holds something else. Write to another file.")
    if earlier.get("responses") and not collecting:
        raise InputError(f"{out}: holds responses that were collected live. Write to another file.")


def _mock_models(audit: Audit) -> list[ModelAnswers]:
    """The baseline, and a copy that differs from it on one check."""
    same = {name: CheckResponse(**audit.baseline.checks[name].model_dump()) for name in audit.compared}
    name, item = next(iter(audit.compared.items()))
    given = same[name].score or 0
    others = [value for value in item.allowed if value != given] or [given - 1 if given >= 1 else given + 1]
    changed = CheckResponse(
        score=min(others, key=lambda value: (abs(value - given), value)),
        confidence=next(label for label in reversed(CONFIDENCES) if label != same[name].confidence),
        evidence_refs=same[name].evidence_refs,
    )
    return [
        ModelAnswers(name="mock-baseline", checks=same),
        ModelAnswers(name="mock-disagreement", checks=same | {name: changed}),
    ]


def keep(report: ScoreReport) -> None:
    """Only in a ledger that the project already has. The score stands whether or not it is kept."""
    if not (os.environ.get("TRUEUP_DB") or "sqlite").startswith("sqlite"):  # An offline score opens no connection.
        return
    try:
        with Project() as project:
            if project.ledger_if_any:
                with Run(project, report.kind, report.about, RunSettings()) as run:
                    run.finish(report)
    except (InputError, StorageError) as error:
        report.run = None
        report.notes.append(f"Not kept in the ledger: {error}")


def score_live(
    audit: Audit,
    evidence: Mapping[str, Any],
    named: JudgeSource | Sequence[JudgeSource],
    limits: RunSettings,
    fresh: bool,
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
