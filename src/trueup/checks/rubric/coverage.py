"""Whether the rubric looks at everything that makes the work fit for use. No catalogue can show a missing criterion."""

from trueup.domain.errors import listed
from trueup.domain.names import slug
from trueup.domain.report import Check
from trueup.domain.rubric import Rubric


def coverage(rubric: Rubric | None) -> Check:
    step: str | None = None
    if rubric is None or not rubric.axes:
        step = (
            "list the fitness axes of this kind of work under `axes:`" if rubric else "give the rubric: --rubric FILE"
        )
        return Check(state="unmeasured", bar=1, next=step)
    if gaps := uncovered_axes(rubric):
        step = f"add a criterion for {listed(gaps)}"
    elif not any(criterion.outside_bar for criterion in rubric.counting):
        step = "grade one criterion against a standard from outside the work's own brief, named in `outside_bar:`"
    share = 1 - len(gaps) / len(rubric.axes)
    return Check(state="fail" if step else "pass", value=share, n=len(rubric.axes), bar=1, next=step)


def uncovered_axes(rubric: Rubric) -> list[str]:
    covered = {slug(axis) for criterion in rubric.counting for axis in (criterion.name, *criterion.axes)}
    return [axis for axis in rubric.axes if slug(axis) not in covered]
