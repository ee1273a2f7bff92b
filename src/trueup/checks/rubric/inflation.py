"""Whether the rubric is willing to give flawed work a low score."""

from collections.abc import Sequence

from trueup.checks.rubric.scored_cases import GradedCase
from trueup.domain.errors import listed
from trueup.domain.report import Check, State

EVERY_BELOW, SOME_BELOW = 8, 7


def inflation(artifacts: Sequence[GradedCase]) -> Check:
    """The value is the highest score of any flawed case, as its mean over the trials."""
    scores = {
        artifact.case.id: round(artifact.mean, 6) for artifact in artifacts if artifact.flawed and artifact.scored
    }
    unjudged = [artifact.case.id for artifact in artifacts if artifact.flawed and not artifact.scored]
    lack = f"there is no verdict on {listed(unjudged, 3)}" if unjudged else None
    if not scores:
        return Check(state="unmeasured", bar=EVERY_BELOW, next=lack or "add a case with a known issue")
    step = None
    if high := [name for name, score in scores.items() if score >= EVERY_BELOW]:
        step = f"flawed work scores {EVERY_BELOW} or more ({listed(high, 3)}): add deductions, a ceiling or a guard"
    elif min(scores.values()) >= SOME_BELOW and not unjudged:
        step = f"no flawed work scores below {SOME_BELOW}: make grave errors cost more"
    state: State = "fail" if step else "unmeasured" if lack else "pass"
    return Check(state=state, value=max(scores.values()), n=len(scores), bar=EVERY_BELOW, next=step or lack)


def distribution(artifacts: Sequence[GradedCase]) -> list[int]:
    """How many cases score from 0 to under 1, and so on up to 9 to 10."""
    bands = [min(9, max(0, int(round(artifact.mean, 6)))) for artifact in artifacts if artifact.scored]
    return [bands.count(band) for band in range(10)]
