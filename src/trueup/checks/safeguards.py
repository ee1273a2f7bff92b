"""What known issues and controls mean for the tuning of a rubric."""

from collections.abc import Sequence

import polars as pl

from trueup.checks.controls import controls
from trueup.checks.detection import raises_alarm
from trueup.checks.matching import match
from trueup.checks.scores import Artifact, artifacts_of, grades_a_rubric, judged
from trueup.checks.tally import Tally
from trueup.domain import judgment_table
from trueup.domain.corpus import Corpus
from trueup.domain.scale import FAIL, PASS, Scale


def labelled_by_issues(corpus: Corpus, scale: Scale) -> Corpus:
    """Where nothing is labelled, work with a known issue should fail, and work with none should pass."""
    if scale.kind != "binary" or corpus.frame["label"].count() or not grades_a_rubric(corpus):
        return corpus
    labels = [FAIL if artifact.flawed else PASS for artifact in artifacts_of(corpus, scale)]
    return Corpus(corpus.frame.with_columns(label=pl.Series(labels)))


def guarded(corpus: Corpus, scale: Scale, tuning: Sequence[int]) -> dict[int, Artifact]:
    """The controls, and the tuning cases that have known issues, by row."""
    if not (scale.can_fail and grades_a_rubric(corpus)):
        return {}
    tuned, artifacts = set(tuning), artifacts_of(corpus, scale)
    return {row: its for row, its in enumerate(artifacts) if its.is_control or (its.issues and row in tuned)}


def harm(artifacts: Sequence[Artifact], old: Tally, new: Tally) -> str | None:
    """What the new version loses that no gain in agreement makes up for. The tallies are of these artifacts."""
    (held, found), (holds, finds) = _upheld(artifacts, old), _upheld(artifacts, new)
    return "it breaks a control" if held - holds else "it detects fewer known issues" if finds < found else None


def flags(artifacts: Sequence[Artifact], tally: Tally) -> list[str | None]:
    """`fail` where the judge raises an alarm and misses no known flaw. Marking all work down alike gains nothing."""

    def flag(artifact: Artifact) -> str | None:
        if (first := artifact.trials[0]) is None:
            return None
        missed = any(match(issue, artifact).detected is False for issue in artifact.issues if issue.is_flaw)
        return FAIL if raises_alarm(first) and not missed else PASS

    return [flag(artifact) for artifact in _graded(artifacts, tally)]


def _graded(artifacts: Sequence[Artifact], tally: Tally) -> list[Artifact]:
    pairs = zip(artifacts, tally.judgments, strict=True)
    rows = judgment_table.from_rows(judgment_table.row(said, id=its.case.id, trial=1) for its, said in pairs)
    return judged(artifacts, rows, tally.rubric, tally.truth.scale)


def _upheld(artifacts: Sequence[Artifact], tally: Tally) -> tuple[set[str], int]:
    graded = _graded(artifacts, tally)
    sound = {its.case.id for its in graded if its.is_control and its.scored and controls([its]).state != "fail"}
    # An issue that only a reader could match counts while the judge still finds fault with its case.
    return sound, sum(match(issue, its).detected is not False for its in graded for issue in its.issues)
