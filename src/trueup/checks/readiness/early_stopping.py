"""Whether the cases judged so far already tell what the whole corpus would say."""

from dataclasses import dataclass

import numpy as np

from trueup.checks.deciding import TOLERANCE
from trueup.checks.outcomes import Outcomes
from trueup.checks.readiness.decided_rows import MOST_WITHOUT_VERDICT, lacking
from trueup.checks.readiness.false_fail import error_rate
from trueup.checks.readiness.kappa import kappa_estimate
from trueup.checks.readiness.length_bias import credit, length_gap, pools_labels
from trueup.checks.readiness.measure import readiness
from trueup.checks.readiness.position_bias import same_when_swapped
from trueup.checks.readiness.self_consistency import same_when_repeated
from trueup.checks.readiness.self_preference import leniency
from trueup.checks.truth import NONE
from trueup.domain.report import State, worst
from trueup.domain.settings import Bar, Settings
from trueup.stats.design import Codes, Floats, Mask
from trueup.stats.estimate import ALPHA, REPEATED_LOOKS_ALPHA, Estimate
from trueup.stats.forecast import whole_population
from trueup.stats.kappa import kappa_of

CERTAINTY = 0.98
_DRAWS = 2000
_MOST_CLASSES = 21

# Ordered so that the worst state of several checks is their maximum.
_PASS, _UNMEASURED, _FAIL = range(3)
_CODES: dict[State, int] = {"pass": _PASS, "unmeasured": _UNMEASURED, "fail": _FAIL}


def first_trial_settled(outcomes: Outcomes, settings: Settings) -> bool:
    """True when judging the other labelled cases once would all but surely change nothing."""
    truth, bars = outcomes.truth, settings.bars
    if lacking(truth.label[truth.label != NONE], truth, bars["decided_rows"]):
        return True  # No number of calls can make up for the labels.
    future = _Future(outcomes, np.random.default_rng(0))
    lost = future.share(outcomes.verdict[outcomes.first] == NONE, outcomes.case[outcomes.first], weighted=False)
    states = [np.where(lost > MOST_WITHOUT_VERDICT + TOLERANCE, _FAIL, _PASS)]
    if lacking(outcomes.decided_labels, truth, bars["decided_rows"]) or len(truth.classes) > _MOST_CLASSES:
        return bool((states[0] == _FAIL).mean() >= CERTAINTY)
    tables = future.tables()
    by_label = tables.sum(2)
    states.append(future.states(kappa_of(by_label, truth.distance), kappa_estimate(outcomes), bars["kappa"], 1))
    if truth.passing is not None:
        accepted = by_label[:, truth.passing].sum(1)
        rate = accepted[:, ~truth.passing].sum(1) / accepted.sum(1)
        states.append(future.states(rate, error_rate(outcomes, accepted=True), bars["false_fail"], -1))
    if truth.scale.kind == "pairwise":
        states.append(future.agreement_states(*same_when_swapped(outcomes), bars["position_bias"]))
    states.append(future.length_states(tables, bars["length_bias"]))
    names = [name for name in bars if name not in ("self_consistency", "self_preference")]
    state = _certain_state(np.max(states, axis=0), outcomes, settings, names)
    return state == "fail" or (state is not None and future.rules_out_leniency(bars["self_preference"]))


def repeat_settled(outcomes: Outcomes, settings: Settings) -> bool:
    future = _Future(outcomes, np.random.default_rng(0))
    states = future.agreement_states(*same_when_repeated(outcomes), settings.bars["self_consistency"])
    return _certain_state(states, outcomes, settings, ["self_consistency"]) is not None


def _certain_state(draws: Codes, outcomes: Outcomes, settings: Settings, names: list[str]) -> State | None:
    """The state that the forecast is sure of, provided that a report made now would show it too."""
    for state, code in _CODES.items():
        if (draws == code).mean() >= CERTAINTY:
            # Each block is another chance to pass, so a pass must hold under the stricter bounds.
            checks = readiness(outcomes, settings, REPEATED_LOOKS_ALPHA if state == "pass" else ALPHA)
            return state if worst(checks[name].state for name in names if name in checks) == state else None
    return None


@dataclass(frozen=True)
class _Future:
    """Draws of the figures as they will stand on all the labelled cases."""

    outcomes: Outcomes
    random: np.random.Generator

    def growth(self, case: Codes) -> float:
        return max(1.0, float((self.outcomes.truth.label != NONE).sum()) / max(1, len(np.unique(case))))

    def totals(self, stratum: Codes, case: Codes, answer: Codes, answers: int, weight: Floats) -> Floats:
        """`stratum` and `weight` have an entry for each case of the corpus, `answer` for each of `case`."""
        strata = int(stratum.max()) + 1
        rows = np.bincount(case, minlength=len(weight))
        # The two orders of a pair share one case's weight, and count as one row.
        seen = np.bincount(stratum[case] * answers + answer, weight[case] / rows[case], strata * answers)

        def size(members: Mask) -> tuple[Floats, Floats]:
            total, squares = (np.bincount(stratum[members], weight[members] ** p, strata) for p in (1, 2))
            return total.astype(np.float64), total**2 / np.where(squares > 0, squares, 1)

        unseen = size((rows == 0) & (self.outcomes.truth.label != NONE))
        return whole_population(
            seen.reshape(strata, answers).astype(np.float64), size(rows > 0)[1], *unseen, _DRAWS, self.random
        )

    def tables(self) -> Floats:
        """Shaped (draws, label, length half, verdict). The halves are unknown, shorter and longer."""
        truth, decided = self.outcomes.truth, self.outcomes.decided
        classes = len(truth.classes)
        stratum = np.maximum(truth.label, 0) * 3 + truth.longer + 1
        drawn = self.totals(stratum, decided.case, decided.verdict, classes, truth.design.weight)
        tables = np.zeros((_DRAWS, 3 * classes, classes))
        tables[:, : drawn.shape[1]] = drawn
        return tables.reshape(_DRAWS, classes, 3, classes)

    def share(self, hits: Mask, case: Codes, weighted: bool = True) -> Floats:
        weight = self.outcomes.truth.design.weight
        one_stratum = np.zeros(len(weight), dtype=np.intp)
        drawn = self.totals(one_stratum, case, hits.astype(np.intp), 2, weight if weighted else np.ones_like(weight))
        return np.asarray(drawn[:, 0, 1] / drawn[:, 0].sum(-1))

    def states(self, values: Floats, now: Estimate | None, bar: Bar, sign: int, case: Codes | None = None) -> Codes:
        if now is None:
            return np.full(_DRAWS, _UNMEASURED)
        growth = self.growth(self.outcomes.decided.case if case is None else case)
        bounds = values + now.bounds(ALPHA, growth)[sign < 0] - now.value
        clears = bar.floor is None or sign * (bounds - bar.floor) >= 0
        return np.where(sign * (values - bar.target) >= -TOLERANCE, np.where(clears, _PASS, _UNMEASURED), _FAIL)

    def agreement_states(self, same: Mask, case: Codes, bar: Bar) -> Codes:
        return self.states(self.share(same, case), self.outcomes.share(same, case), bar, 1, case)

    def length_states(self, tables: Floats, bar: Bar) -> Codes:
        truth = self.outcomes.truth
        if (now := length_gap(self.outcomes)) is None:
            return np.full(_DRAWS, _UNMEASURED)
        sizes = tables[:, :, 1:].sum(-1)
        means = (tables[:, :, 1:] * credit(truth)[:, None]).sum(-1) / np.where(sizes > 0, sizes, 1)
        precision = sizes.prod(-1) / np.maximum(sizes.sum(-1), TOLERANCE)
        gaps = np.where(precision > 0, means[..., 1] - means[..., 0], 0)
        size = abs((gaps * precision).sum(1) / precision.sum(1)) if pools_labels(truth) else abs(gaps).max(1)
        low, high = now.bounds(ALPHA, self.growth(self.outcomes.decided.case))
        beyond = np.where(size - (high - low) / 2 > bar.target, _FAIL, _UNMEASURED)
        return np.where(size <= bar.target + TOLERANCE, _PASS, beyond)

    def rules_out_leniency(self, bar: Bar) -> bool:
        """Even the most lenient gap that is still plausible would not lie wholly beyond the bar."""
        if (gap := leniency(self.outcomes)) is None:
            return True
        final_reach = gap.value - gap.bounds(ALPHA, self.growth(self.outcomes.decided.case))[0]
        return gap.bounds()[1] - final_reach <= bar.target
