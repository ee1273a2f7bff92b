"""One version of a rubric on some of the labelled cases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
import polars as pl

from trueup.checks.paired import PairedDifference
from trueup.checks.truth import NONE, Truth
from trueup.domain.judgment import Judgment
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS
from trueup.stats.design import Codes, Design, Mask
from trueup.stats.estimate import Estimate
from trueup.stats.kappa import confusion, kappa

WHOLE_RUBRIC = "the rubric as a whole"
_MOST_LOST = 0.05


@dataclass(frozen=True, eq=False)
class Tally:
    truth: Truth
    rubric: Rubric
    case: Codes
    """The row of each judgment. A pair stands twice, once for each order."""
    judgments: Sequence[Judgment]
    flags: Sequence[str | None] | None = None
    """What counts in place of the verdicts, where known issues stand in for labels."""

    @cached_property
    def verdict(self) -> Codes:
        said = self.flags or [judgment.verdict for judgment in self.judgments]
        return self.truth.codes(pl.Series(said, dtype=pl.String))

    @cached_property
    def label(self) -> Codes:
        return self.truth.label[self.case]

    @cached_property
    def design(self) -> Design:
        design = self.truth.design[self.case]
        return Design(design.weight, self.case) if design.cluster is None and self.rubric.pairwise else design

    @property
    def decided(self) -> Mask:
        return np.asarray(self.verdict != NONE)

    @property
    def kappa(self) -> Estimate | None:
        rows = self.decided
        return kappa(self.label[rows], self.verdict[rows], self.truth.distance, self.design[rows])

    @property
    def accuracy(self) -> float:
        return 100 * float(np.average(self.verdict == self.label, weights=self.design.weight))

    def against(self, old: "Tally") -> PairedDifference:
        """`old` holds the same rows, perhaps followed by more."""
        before = old.verdict[: len(self.case)]
        counted = before != NONE
        rows, lost = counted & self.decided, int((counted & ~self.decided).sum())
        return PairedDifference(self.truth, self.case[rows], before[rows], self.verdict[rows], self.design[rows], lost)

    def costliest(self) -> list[int]:
        """The places of the judgments with the kind of error that takes the most from kappa."""
        rows, classes = self.decided, len(self.truth.classes)
        cost = confusion(self.label[rows], self.verdict[rows], classes, self.design.weight[rows]) * self.truth.distance
        label, verdict = divmod(int(cost.argmax()), classes)
        return np.flatnonzero((self.label == label) & (self.verdict == verdict)).tolist() if cost.any() else []

    def blamed(self, places: Sequence[int]) -> str:
        """The criterion that most often failed this good work, or that came closest to catching this bad work."""
        answers = [
            item for place in places for item in (self.judgments[place].detail or {}).get("criteria", {}).items()
        ]
        failed = Counter(name for name, answer in answers if answer["verdict"] == FAIL)
        if failed and self.judgments[places[0]].verdict != PASS:
            return str(failed.most_common(1)[0][0])
        scores = {
            c.name: fmean(its)
            for c in self.rubric.asked
            if (its := [a["chance"] or a["score"] or 0 for name, a in answers if name == c.name])
        }
        telling = len(scores) == 1 or len(set(scores.values())) > 1
        return min(scores, key=scores.__getitem__) if telling else WHOLE_RUBRIC


def gain(change: PairedDifference) -> Estimate | None:
    """None where the new version seems to gain by giving no verdict on the hard cases."""
    return None if change.lost > _MOST_LOST * (len(change.case) + change.lost) else change.kappa
