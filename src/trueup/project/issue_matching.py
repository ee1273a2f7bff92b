"""What live and recorded calibrations share when they grade a rubric: matching, other models and the record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from trueup.checks.rubric.measure import RubricEvidence, add_grading
from trueup.checks.rubric.spread import mean_scores
from trueup.domain.access import Action
from trueup.domain.errors import InputError, shown
from trueup.domain.result import RUBRIC_CHECKS, IssueMatch, Result
from trueup.judging.judge import Judge, SingleJudge
from trueup.judging.matcher import first_match
from trueup.ledger import events
from trueup.ledger.database import Ledger
from trueup.ledger.rubrics import gradings, record_grading
from trueup.project.project import Project
from trueup.project.run import Run


@dataclass(frozen=True)
class Matching:
    matcher: Judge | None = None
    overrule: Mapping[str, bool] = field(default_factory=dict)


_OVERRULED = "match_overruled"


@dataclass(frozen=True)
class Graded:
    result: Result
    evidence: RubricEvidence

    @property
    def model(self) -> str:
        """Two judges that differ only in name or settings are one model."""
        return ", ".join(self.result.models) or self.result.judge


def match_issues(project: Project, run: Run, graded: Sequence[Graded], matching: Matching) -> None:
    for its in graded:
        its.evidence.match_issues()
    in_prose = [match for its in graded for match in its.evidence.matches if match.key]
    for key, detected in matching.overrule.items():
        project.require(Action.LABEL)
        if key not in {match.key for match in in_prose}:
            raise InputError(f"--overrule: this run has no match {shown(key)}")
        events.record(project.ledger, _OVERRULED, key, {"detected": detected})
    decide_matches(project.ledger, run, in_prose, matching.matcher)


def decide_matches(ledger: Ledger, run: Run, in_prose: Sequence[IssueMatch], matcher: Judge | None) -> None:
    """By what a person has ruled, and else by the matcher."""
    rulings = {event.subject: event.data["detected"] for event in events.history(ledger, _OVERRULED)}
    for match in in_prose:
        if match.key in rulings:
            match.detected, match.by = rulings[match.key], "overruled"
    if matcher and (unread := [match for match in in_prose if match.detected is None]):
        pairs = [(match.issue, candidate) for match in unread for candidate in match.candidates]
        run.approve("matching known issues", lambda: [first_match(matcher, issue, [found]) for issue, found in pairs])
        answers = run.runner.run([first_match(matcher, match.issue, match.candidates) for match in unread])
        for match, answer in zip(unread, answers, strict=True):
            match.detected, match.evidence = answer or (None, None)


def first_chat_judge(judges: Iterable[Judge]) -> Judge | None:
    """It serves as the matcher where none is named."""
    return next((judge for judge in judges if isinstance(judge, SingleJudge) and judge.style == "chat"), None)


def add_other_models(project: Project, graded: Sequence[Graded], corpus: str) -> None:
    """Those of this run or, where it has no other, of earlier runs on the same cases and version of the rubric."""
    for its in graded:
        rubric, result = its.evidence.rubric, its.result
        peers = [peer for peer in graded if (peer.result.stage, peer.result.rubric) == (result.stage, result.rubric)]
        scores = {peer.model: mean_scores(peer.evidence.artifacts) for peer in peers}
        # A recording may be of an earlier run's own judge under another name, so only live runs are paired.
        if len(scores) == 1 and rubric and result.fingerprint:
            earlier = (event.data for event in gradings(project.ledger, rubric.version) if event.data["fingerprint"])
            scores = {data["model"]: data["scores"] for data in earlier if data["cases"] == [corpus, result.stage]}
        its.evidence.other_models = [theirs for model, theirs in scores.items() if model != its.model]


def conclude_grading(project: Project, run: Run, graded: Sequence[Graded], corpus: str) -> None:
    """Adds the checks to each result, and the status to the rubric's record. A run cut short earns none."""
    for its in reversed(graded):  # The judge on trial stands first, and has the last word.
        result, evidence = its.result, its.evidence
        add_grading(result, evidence, project.settings)
        if run.stopped:
            result.status, result.partial = "uncalibrated", True
            result.state = "unmeasured" if result.state == "pass" else result.state
        elif evidence.rubric:
            failed = any(result.checks[name].state == "fail" for name in RUBRIC_CHECKS)
            entry = {
                "run": run.id,
                "fingerprint": result.fingerprint,
                "status": result.status,
                "decisive": failed or result.status != "uncalibrated",
                "model": its.model,
                "cases": [corpus, result.stage],
                "scores": mean_scores(evidence.artifacts),
            }
            record_grading(project.ledger, evidence.rubric.version, entry)
