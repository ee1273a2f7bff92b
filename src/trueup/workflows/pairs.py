"""Says in words where a stage and rubric stand."""

from collections.abc import Sequence

from trueup.domain.arming import Binding
from trueup.domain.reports.calibration import Result
from trueup.domain.reports.status import Pair
from trueup.workflows.standing import Standing

_OPEN = ("fail", "unmeasured")


def standing_pair(standing: Standing) -> Pair:
    arming, binding = standing.arming, standing.arming.binding
    evidence = f"every check passed on {arming.cases:,} cases of corpus {arming.corpus}, on {arming.time[:10]}"
    return Pair(
        stage=binding.stage,
        rubric=binding.rubric,
        judge=binding.judge,
        armed=standing.armed,
        reason=standing.reason or evidence,
        arming=arming,
    )


def scored_pair(binding: Binding, result: Result, obstacles: Sequence[str], standings: Sequence[Standing]) -> Pair:
    """A pair just after its corpus was scored. An earlier arming, perhaps of another judge, may still hold."""
    held = next((standing for standing in standings if standing.arming.binding.pair == binding.pair), None)
    if held and held.armed:
        return standing_pair(held).model_copy(update={"lacks": list(obstacles)})
    checks = result.checks.items()
    lacks = [f"{name} {'fails' if c.state == 'fail' else 'is unmeasured'}" for name, c in checks if c.state in _OPEN]
    reason = f"not every check passes: {', '.join(lacks)}" if lacks else "no check fails, but something else is lacking"
    reason = "its run was cut short" if result.partial else reason
    return Pair(stage=binding.stage, rubric=binding.rubric, judge=binding.judge, reason=reason, lacks=list(obstacles))
