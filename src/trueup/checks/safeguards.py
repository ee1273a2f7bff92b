"""What known issues and controls mean for the tuning of a rubric."""

from collections.abc import Sequence

import polars as pl

from trueup.checks.controls import controls
from trueup.checks.detection import raises_alarm
from trueup.checks.scores import Artifact, artifacts_of, grades_a_rubric
from trueup.domain.corpus import Corpus
from trueup.domain.scale import FAIL, PASS, Scale


def known_of(corpus: Corpus, scale: Scale) -> list[Artifact]:
    """One a case, or none where the cases say nothing of the rubric itself."""
    ranks_work = scale.can_fail or scale.kind == "ordinal"
    return artifacts_of(corpus, scale) if ranks_work and grades_a_rubric(corpus) else []


def labelled_by_issues(corpus: Corpus, scale: Scale, known: Sequence[Artifact]) -> Corpus:
    """Where nothing is labelled, work with a known issue should fail, and work with none should pass."""
    if not known or scale.kind != "binary" or corpus.frame["label"].count():
        return corpus
    return Corpus(corpus.frame.with_columns(label=pl.Series([FAIL if its.flawed else PASS for its in known])))


def guarded(known: Sequence[Artifact], tuning: Sequence[int]) -> list[int]:
    """The rows of the controls, and of the tuning cases that have known issues."""
    tuned = set(tuning)
    return [row for row, its in enumerate(known) if its.is_control or (its.issues and row in tuned)]


def harm(old: Sequence[Artifact], new: Sequence[Artifact]) -> str | None:
    """What the new version loses that no other gain makes up for."""
    (held, found), (holds, finds) = _upheld(old), _upheld(new)
    return "it breaks a control" if held - holds else "it detects fewer known issues" if finds < found else None


def flag(artifact: Artifact) -> str | None:
    """`fail` where the judge raises an alarm and misses no known flaw. Marking all work down alike gains nothing."""
    if (first := artifact.trials[0]) is None:
        return None
    pairs = zip(artifact.issues, artifact.matches, strict=True)
    missed = any(issue.is_flaw and match.detected is False for issue, match in pairs)
    return FAIL if raises_alarm(first) and not missed else PASS


def _upheld(graded: Sequence[Artifact]) -> tuple[set[str], int]:
    sound = {its.case.id for its in graded if its.is_control and its.scored and controls([its]).state != "fail"}
    # An issue that nobody could match counts while the judge still finds fault with its case.
    return sound, sum(match.detected is not False for its in graded if its.scored for match in its.matches)
