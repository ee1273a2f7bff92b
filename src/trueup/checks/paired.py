"""What changed against the labels between two sets of verdicts on one corpus."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from trueup.checks.outcomes import Outcomes
from trueup.checks.truth import NONE, Truth
from trueup.stats.design import Codes, Design, Mask
from trueup.stats.estimate import Estimate
from trueup.stats.paired import kappa_change, rate_change


@dataclass(frozen=True, eq=False)
class PairedDifference:
    """The first trial's answers that have a label and a verdict on both sides. Each figure is new less old."""

    truth: Truth
    case: Codes
    old: Codes
    new: Codes
    design: Design
    lost: int
    """Labelled answers that had a verdict and now have none. No figure here counts them."""

    @classmethod
    def between(cls, old: Outcomes, new: Outcomes) -> Self:
        """Both must come from one `line_up`, so that they share their truth."""
        before, after = _by_slot(old), _by_slot(new)
        slots = np.flatnonzero((before != NONE) & (after != NONE))
        lost = int(((before != NONE) & (after == NONE)).sum())
        return cls(old.truth, slots // 2, before[slots], after[slots], old.design(slots // 2), lost)

    @cached_property
    def label(self) -> Codes:
        return self.truth.label[self.case]

    @cached_property
    def kappa(self) -> Estimate | None:
        return kappa_change(self.label, self.old, self.new, self.truth.distance, self.design)

    def errors(self, *, accepted: bool) -> tuple[Mask, Mask, Design] | None:
        """The old and new false fails among the accepted cases, or false passes among the others."""
        if (passing := self.truth.passing) is None:
            return None
        rows = passing[self.label] == accepted
        return passing[self.old[rows]] != accepted, passing[self.new[rows]] != accepted, self.design[rows]

    @cached_property
    def false_fail(self) -> Estimate | None:
        return rate_change(*errors) if (errors := self.errors(accepted=True)) else None

    @cached_property
    def false_pass(self) -> Estimate | None:
        return rate_change(*errors) if (errors := self.errors(accepted=False)) else None

    @property
    def fixed(self) -> list[str]:
        """The ids of the cases that were wrong and are now right."""
        return self._ids((self.old != self.label) & (self.new == self.label))

    @property
    def broken(self) -> list[str]:
        return self._ids((self.old == self.label) & (self.new != self.label))

    def _ids(self, rows: Mask) -> list[str]:
        return self.truth.corpus.frame["id"].gather(np.unique(self.case[rows])).to_list()


def _by_slot(outcomes: Outcomes) -> Codes:
    """The verdict on each labelled case in each of its two orders."""
    verdicts = np.full(2 * len(outcomes.truth.label), NONE, dtype=np.int16)
    rows = outcomes.first & (outcomes.truth.label[outcomes.case] != NONE)
    verdicts[(2 * outcomes.case + outcomes.swapped)[rows]] = outcomes.verdict[rows]
    return verdicts
