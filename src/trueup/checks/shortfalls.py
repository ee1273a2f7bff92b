"""The ways in which one trial of a rubric falls short on known issues and controls, one by one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from trueup.checks.controls import control_faults
from trueup.checks.detection import raises_alarm
from trueup.checks.inflation import EVERY_BELOW
from trueup.checks.scores import Artifact
from trueup.checks.tally import WHOLE_RUBRIC
from trueup.domain.case import Case
from trueup.domain.judgment import Finding
from trueup.domain.known_issue import KnownIssue
from trueup.domain.reports.improvement import SHORTFALLS, ShortfallKind


@dataclass(frozen=True)
class Shortfall:
    kind: ShortfallKind
    case: Case
    miss: str
    item: str = WHOLE_RUBRIC
    issue: KnownIssue | None = None
    reason: str | None = None
    findings: Sequence[Finding] = ()
    undecided: bool = False
    """It earns no credit, but no change to the rubric could be seen to mend it."""


def shortfalls(artifacts: Sequence[Artifact]) -> list[Shortfall]:
    """The gravest first. Each artifact holds one trial, and the matches of its issues."""
    found = [shortfall for artifact in artifacts for shortfall in _of(artifact)]
    return sorted(found, key=lambda shortfall: SHORTFALLS.index(shortfall.kind))


def counted(found: Sequence[Shortfall]) -> Counter[ShortfallKind]:
    return Counter(shortfall.kind for shortfall in found)


def _of(artifact: Artifact) -> Iterator[Shortfall]:
    case, name = artifact.case, artifact.case.id
    if (trial := artifact.trials[0]) is None:
        yield Shortfall("no_verdict", case, f"there is no verdict on {name}")
        return
    for issue, match in zip(artifact.issues, artifact.matches, strict=True):
        if not match.detected:
            undecided = match.detected is None
            why = match.evidence or ("it takes a --matcher to tell" if undecided else "no finding reports it")
            miss, item = f"{name}: {issue.title} ({why})", issue.criterion or WHOLE_RUBRIC
            yield Shortfall("issues_not_found", case, miss, item, issue, trial.reason, trial.findings, undecided)
    for fault in control_faults(artifact):
        yield Shortfall("control_faults", case, fault, reason=trial.reason)
    if artifact.flawed and trial.overall >= EVERY_BELOW:
        miss = f"{name} is flawed, yet scores {trial.overall:.1f}"
        yield Shortfall("inflated_scores", case, miss, reason=trial.reason)
    if artifact.clean and raises_alarm(trial):
        item = next((finding.criterion for finding in trial.findings if finding.criterion), WHOLE_RUBRIC)
        yield Shortfall("false_alarms", case, f"{name} is sound, yet is found at fault", item, reason=trial.reason)
