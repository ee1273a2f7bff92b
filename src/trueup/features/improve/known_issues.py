"""What known issues and controls demand of a revision, and where one falls short."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from trueup.checks.rubric.controls import control_faults, controls
from trueup.checks.rubric.detection import raises_alarm
from trueup.checks.rubric.inflation import EVERY_BELOW
from trueup.checks.rubric.scored_cases import GradedCase, artifacts_of, grades_a_rubric
from trueup.domain.case import Case
from trueup.domain.corpus import Corpus
from trueup.domain.judgment import Finding
from trueup.domain.known_issue import KnownIssue
from trueup.domain.scale import FAIL, PASS, Scale
from trueup.features.improve.measurement import WHOLE_RUBRIC
from trueup.features.improve.report import SHORTFALLS, ShortfallKind


def known_of(corpus: Corpus, scale: Scale) -> list[GradedCase]:
    """One a case, or none where the cases say nothing of the rubric itself."""
    ranks_work = scale.can_fail or scale.kind == "ordinal"
    return artifacts_of(corpus, scale) if ranks_work and grades_a_rubric(corpus) else []


def labelled_by_issues(corpus: Corpus, scale: Scale, known: Sequence[GradedCase]) -> Corpus:
    """Where nothing is labelled, work with a known issue should fail, and work with none should pass."""
    if not known or scale.kind != "binary" or corpus.frame["label"].count():
        return corpus
    return Corpus(corpus.frame.with_columns(label=pl.Series([FAIL if its.flawed else PASS for its in known])))


def guarded(known: Sequence[GradedCase], tuning: Sequence[int]) -> list[int]:
    """The rows of the controls, and of the tuning cases that have known issues."""
    tuned = set(tuning)
    return [row for row, its in enumerate(known) if its.is_control or (its.issues and row in tuned)]


def harm(old: Sequence[GradedCase], new: Sequence[GradedCase]) -> str | None:
    """What the new version loses that no other gain makes up for."""
    (held, found), (holds, finds) = _upheld(old), _upheld(new)
    return "it breaks a control" if held - holds else "it detects fewer known issues" if finds < found else None


def flag(artifact: GradedCase) -> str | None:
    """`fail` where the judge raises an alarm and misses no known flaw. Marking all work down alike gains nothing."""
    if (first := artifact.trials[0]) is None:
        return None
    pairs = zip(artifact.issues, artifact.matches, strict=True)
    missed = any(issue.is_flaw and match.detected is False for issue, match in pairs)
    return FAIL if raises_alarm(first) and not missed else PASS


def _upheld(graded: Sequence[GradedCase]) -> tuple[set[str], int]:
    sound = {its.case.id for its in graded if its.is_control and its.scored and controls([its]).state != "fail"}
    # An issue that nobody could match counts while the judge still finds fault with its case.
    return sound, sum(match.detected is not False for its in graded if its.scored for match in its.matches)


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


def shortfalls(artifacts: Sequence[GradedCase]) -> list[Shortfall]:
    """The gravest first. Each artifact holds one trial, and the matches of its issues."""
    found = [shortfall for artifact in artifacts for shortfall in _of(artifact)]
    return sorted(found, key=lambda shortfall: SHORTFALLS.index(shortfall.kind))


def counted(found: Sequence[Shortfall]) -> Counter[ShortfallKind]:
    return Counter(shortfall.kind for shortfall in found)


def _of(artifact: GradedCase) -> Iterator[Shortfall]:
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
