"""What a panel or cascade would have said, worked out from its members' recorded verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import polars as pl

from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.truth import NONE
from trueup.domain import voting
from trueup.domain.family import joint_family
from trueup.stats.design import Codes, Floats, Mask

_TRIALS, _ORDERS = 2, 2
_SLOTS = _TRIALS * _ORDERS


@dataclass(frozen=True, eq=False)
class Voter:
    """One judge's answers in the trials that readiness reads. A slot is a case, a trial and an order."""

    subject: Subject
    outcomes: Outcomes
    usd: Floats
    """For each row of the outcomes."""

    @cached_property
    def row(self) -> Codes:
        """For each slot, its row in the outcomes, if it was asked."""
        outcomes = self.outcomes
        rows = np.full(len(outcomes.truth.label) * _SLOTS, NONE, dtype=np.int32)
        for place in range(_TRIALS):
            own = np.flatnonzero(outcomes.in_trial(place))
            rows[(outcomes.case[own].astype(np.int64) * _TRIALS + place) * _ORDERS + outcomes.swapped[own]] = own
        return rows


@dataclass(frozen=True, eq=False)
class Ballot:
    """One judge, or several under a rule, on the slots of some cases that all of them were asked."""

    rule: voting.Rule | None
    voters: Sequence[Voter]
    slots: Codes

    @classmethod
    def of(cls, rule: voting.Rule | None, voters: Sequence[Voter], cases: Mask) -> "Ballot":
        slots = (np.flatnonzero(cases)[:, None] * _SLOTS + np.arange(_SLOTS)).ravel()
        for voter in voters:
            slots = slots[voter.row[slots] != NONE]
        return cls(rule, voters, slots)

    @property
    def spec(self) -> str:
        names = [voter.subject.judge for voter in self.voters]
        return voting.spec_of(self.rule, names) if self.rule else names[0]

    @cached_property
    def case(self) -> Codes:
        return self.slots // _SLOTS

    @cached_property
    def first(self) -> Mask:
        first: Mask = self.slots // _ORDERS % _TRIALS == 0
        return first

    @cached_property
    def verdict(self) -> Codes:
        if self.rule is None:
            return self._votes[0]
        ordered = self.voters[0].outcomes.truth.scale.kind == "ordinal"  # Its codes rise with its scores.
        patterns, place = self._patterns
        return np.array([_outcome(self.rule, votes, ordered) for votes in patterns], dtype=np.int16)[place]

    @cached_property
    def escalated(self) -> Mask:
        patterns, place = self._patterns
        return np.array([not voting.agree(votes[:-1]) for votes in patterns], dtype=np.bool_)[place]

    @cached_property
    def usd_per_case(self) -> float:
        """Of one trial."""
        spent = [voter.usd[voter.row[self.slots]] for voter in self.voters]
        if self.rule == "cascade":
            spent[-1] = spent[-1] * self.escalated
        cases = np.count_nonzero(np.bincount(self.case[self.first]))
        return float(np.sum(spent, axis=0)[self.first].sum() / max(1, cases))

    def outcomes(self, others: Sequence[Outcomes]) -> Outcomes:
        """As if it were a judge, beside the `others`."""
        lead = self.voters[0]
        truth, rows = lead.outcomes.truth, lead.outcomes.rows[lead.row[self.slots]]
        if self.rule:
            verdicts = pl.Series("verdict", [None, *truth.classes], pl.String).gather(self.verdict - NONE)
            rows = rows.with_columns(verdicts).with_columns(
                cause=pl.when(pl.col("verdict").is_null()).then(pl.col("cause").fill_null("tie"))
            )
        family = joint_family(voter.outcomes.family for voter in self.voters)
        joint = replace(lead.outcomes, rows=rows, family=family, rivals=[])
        joint.meet(others)
        return joint

    @cached_property
    def _votes(self) -> list[Codes]:
        return [voter.outcomes.verdict[voter.row[self.slots]] for voter in self.voters]

    @cached_property
    def _patterns(self) -> tuple[list[tuple[int | None, ...]], Codes]:
        """The few ways in which the votes fall, and each slot's among them, so that a rule is applied once a way."""
        shape = [len(self.voters[0].outcomes.truth.classes) - NONE] * len(self.voters)
        keys = np.ravel_multi_index(tuple(votes - NONE for votes in self._votes), shape)
        found = np.sort(np.unique_values(keys))
        patterns = (np.transpose(np.unravel_index(found, shape)) + NONE).tolist()
        return [tuple(None if vote == NONE else vote for vote in its) for its in patterns], found.searchsorted(keys)


@cache
def _outcome(rule: voting.Rule, votes: tuple[int | None, ...], ordered: bool) -> int:
    verdict = voting.outcome(rule, votes, ordered)
    return NONE if verdict is None else verdict
