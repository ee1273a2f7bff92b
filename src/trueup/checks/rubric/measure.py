"""The six checks that grade a rubric, and the status that they earn it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trueup.checks.deciding import TOLERANCE
from trueup.checks.figures import with_interval
from trueup.checks.rubric.anchors import anchors
from trueup.checks.rubric.controls import controls
from trueup.checks.rubric.coverage import coverage
from trueup.checks.rubric.detection import detection, false_alarms
from trueup.checks.rubric.inflation import distribution, inflation
from trueup.checks.rubric.matching import match
from trueup.checks.rubric.scored_cases import GradedCase
from trueup.checks.rubric.spread import (
    MOST_ACROSS_MODELS,
    MOST_SHUFFLED,
    across_models,
    across_orders,
    score_range,
    spread,
)
from trueup.domain.anchor import HeldAnchor
from trueup.domain.report import Check, worst
from trueup.domain.result import CaseScores, Grading, IssueMatch, Result, Status
from trueup.domain.rubric import Rubric
from trueup.domain.settings import Settings
from trueup.stats.estimate import ALPHA


@dataclass(eq=False)
class RubricEvidence:
    """All that is known of one rubric under one judge."""

    rubric: Rubric | None
    artifacts: Sequence[GradedCase]
    anchors: Sequence[HeldAnchor] = ()
    matches: list[IssueMatch] = field(default_factory=list)
    other_models: Sequence[Mapping[str, float]] = ()
    deterministic: bool = False
    alpha: float = ALPHA

    def match_issues(self) -> None:
        self.matches = [
            match(issue, artifact) for artifact in self.artifacts if artifact.trials for issue in artifact.issues
        ]

    def spread(self, settings: Settings) -> Check:
        anchored = {held.anchor.anchor for held in self.anchors}
        return spread(self.artifacts, settings.bars["spread"], self.alpha, anchored, self.deterministic)

    def checks(self, settings: Settings) -> dict[str, Check]:
        artifacts = self.artifacts
        unjudged = [artifact.case.id for artifact in artifacts if not artifact.trials for _ in artifact.issues]
        found = detection(self.matches, false_alarms(artifacts), settings.bars["detection"], unjudged)
        if unjudged:
            found.note = f"Left out {len(unjudged):,} of the known issues, whose cases were not judged."
        return {
            "detection": found,
            "coverage": coverage(self.rubric),
            "controls": controls(artifacts),
            "anchors": anchors(self.anchors, [a.case.id for a in artifacts if a.is_control], self.rubric),
            "spread": self.spread(settings),
            "inflation": inflation(artifacts),
        }

    def status(self, settings: Settings) -> Status:
        if worst(check.state for check in self.checks(settings).values()) != "pass":
            return "uncalibrated"
        models, orders = across_models(self.artifacts, self.other_models), across_orders(self.artifacts)
        confirmed = ((models, MOST_ACROSS_MODELS), (orders, MOST_SHUFFLED))
        return (
            "strong" if any(its is not None and its <= most + TOLERANCE for its, most in confirmed) else "provisional"
        )


def add_grading(result: Result, evidence: RubricEvidence, settings: Settings) -> None:
    artifacts, checks = evidence.artifacts, evidence.checks(settings)
    readiness = [result.state] if result.checks else []
    result.state = worst([*readiness, *(check.state for check in checks.values())])
    if not result.checks:
        result.judged = sum(bool(artifact.trials) for artifact in artifacts)
        result.no_verdict = sum(artifact.trials[:1] == [None] for artifact in artifacts)
    result.checks |= checks
    result.status = evidence.status(settings)
    result.figures |= with_interval("false_alarms", false_alarms(artifacts)) | {
        "clean_cases": sum(artifact.clean and any(artifact.trials[:1]) for artifact in artifacts),
        "cross_model_spread": across_models(artifacts, evidence.other_models),
        "shuffled_spread": across_orders(artifacts),
    }
    cases = [_scores(artifact) for artifact in artifacts if artifact.scored]
    result.grading = Grading(issues=evidence.matches, cases=cases, distribution=distribution(artifacts))
    if unsupported := sum(trial.unsupported for artifact in artifacts for trial in artifact.scored):
        result.notes.append(f"Set aside {unsupported:,} of the findings: they quote words that the work does not hold.")


def _scores(artifact: GradedCase) -> CaseScores:
    trials = artifact.scored
    return CaseScores(
        id=artifact.case.id,
        role=artifact.role,
        flawed=artifact.flawed,
        tier=trials[0].tier,
        scores=[trial.overall for trial in trials],
        before_caps=artifact.uncapped,
        range=score_range(artifact.uncapped) if len(trials) > 1 else None,
        criteria=dict(trials[0].criteria),
    )
