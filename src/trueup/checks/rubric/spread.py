"""Whether the same work gets the same score again: in another trial, from another model, in another order."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean

import numpy as np

from trueup.checks.deciding import TOLERANCE, at_most, unmeasured
from trueup.checks.rubric.scored_cases import GradedCase
from trueup.domain.errors import listed
from trueup.domain.report import Check
from trueup.domain.settings import Bar
from trueup.stats.design import Design
from trueup.stats.estimate import Estimate
from trueup.stats.paired import rate_change
from trueup.stats.spread import expected_range

FEWEST_TRIALS, MOST_TRIALS = 3, 7
MOST_ACROSS_MODELS, MOST_SHUFFLED = 1.0, 0.5
_SUSPECT = 0.1
# On a coarse scale, an unsteady judge gives one case the same score three times about once in four.
_FEWEST_TIES = 8
_MEND = "say in the rubric what each score and each error is worth"


def spread(
    artifacts: Sequence[GradedCase], bar: Bar, alpha: float, anchored: Collection[str] = (), deterministic: bool = False
) -> Check:
    """Before caps, since a cap that binds hides how far the judge's own scores move."""
    repeated = [artifact for artifact in artifacts if len(artifact.scored) > 1]
    estimate = pooled(repeated)
    if estimate is None or all(len(artifact.scored) < FEWEST_TRIALS for artifact in repeated):
        return unmeasured(bar, f"judge each case {FEWEST_TRIALS} times or more")
    check = at_most(
        estimate, bar, alpha, needs="add trials or cases (more judgments needed: about {})".format, mend=_MEND
    )
    held = [artifact for artifact in repeated if artifact.is_control or artifact.case.id in anchored]
    coarse = all((2 * score) % 1 == 0 for artifact in repeated for score in artifact.uncapped)
    if loose := [a.case.id for a in held if score_range(a.uncapped[:FEWEST_TRIALS]) > bar.target + TOLERANCE]:
        check.state, check.next = (
            "fail",
            f"the first trials of {listed(loose, 3)} lie over {bar.target:g} apart: {_MEND}",
        )
    elif not estimate.value and coarse and not deterministic:
        check.high = None
        if sum(len(artifact.scored) for artifact in repeated) < _FEWEST_TIES:
            check.state, check.next = "unmeasured", "so few equal round scores may be luck: add trials or cases"
    check.n, check.note = len(repeated), _suspicion(repeated, estimate.value, deterministic)
    return check


def pooled(artifacts: Sequence[GradedCase]) -> Estimate | None:
    return expected_range([artifact.uncapped for artifact in artifacts])


def narrowing(old: Sequence[GradedCase], new: Sequence[GradedCase], design: Design) -> Estimate | None:
    """The share of cases whose range shrank, less the share whose range grew. One wild score cannot decide it."""
    steps = np.array(
        [
            score_range(after.uncapped) - score_range(before.uncapped)
            if len(after.scored) == len(before.scored) > 1
            else 0
            for before, after in zip(old, new, strict=True)
        ]
    )
    return rate_change(steps > 0, steps < 0, design)


def unsteadiest_criterion(artifacts: Sequence[GradedCase]) -> str | None:
    moved: defaultdict[str, float] = defaultdict(float)
    for artifact in artifacts:
        for name in artifact.scored[0].criteria:
            moved[name] += score_range([trial.criteria.get(name) or 0 for trial in artifact.scored])
    return max(moved, key=moved.__getitem__, default=None)


def _suspicion(repeated: Sequence[GradedCase], uncapped: float, deterministic: bool) -> str | None:
    if deterministic:
        return "This judge is deterministic, so its spread proves little."
    capped = expected_range([[trial.overall for trial in artifact.scored] for artifact in repeated])
    binds = any(trial.overall < trial.before_caps for artifact in repeated for trial in artifact.scored)
    if binds and capped and capped.value <= _SUSPECT < uncapped:
        return f"After caps the spread is a suspect {capped.value:.2f}, which a binding cap explains."
    if uncapped <= _SUSPECT:
        return "A spread this small is suspect, and no cap explains it: confirm it with another model or order."
    return None


def score_range(scores: Sequence[float]) -> float:
    return round(max(scores) - min(scores), 6)


def mean_scores(artifacts: Sequence[GradedCase]) -> dict[str, float]:
    return {artifact.case.id: fmean(artifact.uncapped) for artifact in artifacts if artifact.scored}


def across_models(artifacts: Sequence[GradedCase], others: Sequence[Mapping[str, float]]) -> float | None:
    """`others` holds each other model's mean score of each case."""
    own = mean_scores(artifacts)
    given = {a: [its[a.case.id] for its in (own, *others) if a.case.id in its] for a in artifacts if a.scored}
    return _typical_range(given)


def across_orders(artifacts: Sequence[GradedCase]) -> float | None:
    """Of the first trial and the trials in which the entries were shuffled."""
    return _typical_range({a: [a.uncapped[0], *(its.before_caps for its in a.shuffled)] for a in artifacts if a.scored})


def _typical_range(scores: Mapping[GradedCase, Sequence[float]]) -> float | None:
    """The mean of the cases' ranges, or a control's own where that is wider."""
    ranges = {artifact: score_range(its) for artifact, its in scores.items() if len(its) > 1}
    if not ranges:
        return None
    return max([fmean(ranges.values()), *(its for artifact, its in ranges.items() if artifact.is_control)])
