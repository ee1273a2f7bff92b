"""Whether the rubric tells work that is known to be hollow from work that is known to be good."""

from collections.abc import Iterator, Sequence

from trueup.checks.deciding import TOLERANCE
from trueup.checks.rubric.scored_cases import GradedCase
from trueup.domain.errors import listed
from trueup.domain.report import Check
from trueup.domain.role import EXPERT_REFERENCE, NEGATIVE_CONTROL
from trueup.domain.scale import PASS

LEAST_GAP = 1.5


def controls(artifacts: Sequence[GradedCase]) -> Check:
    """Every trial must hold. The value is the gap between the worst reference and the best negative control."""
    known = [artifact for artifact in artifacts if artifact.is_control]
    low, high = (
        [a.mean for a in known if a.role == role and a.scored] for role in (NEGATIVE_CONTROL, EXPERT_REFERENCE)
    )
    gap = min(high) - max(low) if low and high else None
    check = Check(state="pass", value=gap, n=len(known), bar=LEAST_GAP)
    faults = list(dict.fromkeys(fault for artifact in known for fault in control_faults(artifact)))
    if gap is not None and gap < LEAST_GAP - TOLERANCE:
        faults.append("the references and negative controls score too close together")
    if faults:
        check.state, check.next = "fail", listed(faults, 3)
    elif unjudged := [artifact.case.id for artifact in known if not artifact.scored]:
        check.state, check.next = "unmeasured", f"there is no verdict on {listed(unjudged, 3)}"
    elif gap is None:
        lacking = [role for role, scores in ((NEGATIVE_CONTROL, low), (EXPERT_REFERENCE, high)) if not scores]
        check.state, check.next = "unmeasured", f"add a case whose role is {', and one whose role is '.join(lacking)}"
    return check


def control_faults(artifact: GradedCase) -> Iterator[str]:
    name = artifact.case.id
    for trial in artifact.scored:
        if artifact.role == NEGATIVE_CONTROL and trial.tier == PASS:
            yield f"the negative control {name} passes"
        if artifact.role == EXPERT_REFERENCE and trial.tier != PASS:
            yield f"the reference {name} does not pass"
        for criterion, bound in artifact.bounds.items():
            if (score := trial.score_of(criterion)) is None:
                yield f"{name} has no score for {criterion}"
            elif not bound.min - TOLERANCE <= score <= bound.max + TOLERANCE:
                yield f"{name} scores outside {bound.min:g} to {bound.max:g} on {criterion}"
