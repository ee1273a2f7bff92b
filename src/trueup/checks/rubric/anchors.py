"""Whether the rubric's anchors would still mean the same next month."""

from collections.abc import Sequence

from trueup.checks.rubric.prose_anchors import prose_anchors
from trueup.domain.anchor import HeldAnchor
from trueup.domain.errors import listed
from trueup.domain.report import Check, State
from trueup.domain.rubric import Rubric


def anchors(held: Sequence[HeldAnchor], controls: Sequence[str], rubric: Rubric | None) -> Check:
    """`controls` are the ids of the negative controls and references, each of which needs an anchor."""
    faults = [[f"{its.anchor.anchor}: {fault.message}" for fault in its.anchor.faults()] for its in held]
    written = prose_anchors(rubric.text) if rubric else []
    faults += [[f"{its.name}: {message}" for _, message in its.faults()] for its in written]
    names = {its.anchor.anchor for its in held}
    bare = [name for name in controls if name not in names and name.rpartition("@")[0] not in names]
    moved = [its.anchor.anchor for its in held if its.live == "changed"]

    state: State = "unmeasured"
    step: str | None
    if broken := [its[0] for its in faults if its]:
        state, step = "fail", f"mend the anchor {listed(broken, 1)}"
    elif moved:
        step = f"{listed(moved, 3)} changed since it was measured: add a reading with `trueup anchor record`"
    elif bare or not held:
        step = f"record {listed(bare, 3) or 'the controls'} with `trueup anchor record`"
    else:
        state, step = "pass", None
    due = len(faults) + len(bare)
    share = sum(not its for its in faults) / due if faults else None
    return Check(state=state, value=share, n=due, bar=1, next=step)
