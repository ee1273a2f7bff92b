"""One judge's answers under one rubric, lined up with the truth."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from trueup.checks.truth import NONE, Truth
from trueup.domain.corpus import Corpus, partitions
from trueup.domain.family import families_in, family_of
from trueup.domain.scale import Scale
from trueup.stats.design import Codes, Design, Floats, Mask
from trueup.stats.estimate import Estimate
from trueup.stats.proportion import proportion


class Subject(NamedTuple):
    """What one result is about."""

    stage: str | None
    judge: str
    rubric: str | None


@dataclass(frozen=True)
class Decided:
    """The first trial's answers that have both a label and a verdict."""

    case: Codes
    label: Codes
    verdict: Codes
    design: Design


@dataclass(frozen=True, eq=False)
class Outcomes:
    truth: Truth
    rows: pl.DataFrame
    """Its part of the judgment table, with `case` as the row in the truth's corpus."""
    family: str
    rivals: list["Outcomes"] = field(default_factory=list)
    """The judges of other families that scored the same corpus."""

    def meet(self, others: Iterable["Outcomes"]) -> None:
        own = families_in(self.family)
        self.rivals.extend(o for o in others if o.truth is self.truth and own.isdisjoint(families_in(o.family)))

    @cached_property
    def case(self) -> Codes:
        return self.rows["case"].to_numpy()

    @cached_property
    def verdict(self) -> Codes:
        return self.truth.codes(self.rows["verdict"])

    @cached_property
    def swapped(self) -> Mask:
        return self.rows["order"].eq_missing("ba").to_numpy()

    @cached_property
    def trials(self) -> list[int]:
        return sorted(self.rows["trial"].unique())

    def in_trial(self, place: int) -> Mask:
        """The rows of the first (0) or a later trial, whatever number the recording gave it."""
        return np.isin(self.rows["trial"].to_numpy(), self.trials[place : place + 1])

    @cached_property
    def first(self) -> Mask:
        return self.in_trial(0)

    @cached_property
    def asked(self) -> Mask:
        """For each case, whether the first trial holds an answer to it."""
        return np.bincount(self.case[self.first], minlength=len(self.truth.label)) > 0

    @cached_property
    def unasked_labels(self) -> Codes:
        """Labels that are there already, and wait only for an answer."""
        return np.extract(~self.asked & (self.truth.label != NONE), self.truth.label)

    @cached_property
    def decided(self) -> Decided:
        rows = self.first & (self.verdict != NONE) & (self.truth.label[self.case] != NONE)
        case = self.case[rows]
        return Decided(case, self.truth.label[case], self.verdict[rows], self.design(case))

    @cached_property
    def decided_labels(self) -> Codes:
        """The label of each decided case, once however many orders it was shown in."""
        return self.truth.label[np.bincount(self.decided.case, minlength=len(self.truth.label)) > 0]

    def design(self, case: Codes) -> Design:
        design = self.truth.design[case]
        # The two orders of one pair are not independent.
        return Design(design.weight, case) if design.cluster is None and self.swapped.any() else design

    def alike(self, these: Mask, those: Mask, slot: Codes) -> tuple[Mask, Codes]:
        """For each slot with a verdict among both sets of rows: whether the two agree, and its case."""
        given = self.verdict != NONE
        other = np.full(2 * len(self.truth.label), NONE, dtype=np.int16)
        other[slot[those & given]] = self.verdict[those & given]
        both = these & given & (other[slot] != NONE)
        return self.verdict[both] == other[slot[both]], self.case[both]

    def share(self, hits: Mask | Floats, case: Codes) -> Estimate | None:
        return proportion(hits, self.design(case))


def line_up(
    corpus: Corpus, scale: Scale, judgments: pl.DataFrame, family: Callable[[str], str] = family_of
) -> Mapping[Subject, Outcomes]:
    """Splits a judgment table by stage, judge and rubric, in order of appearance."""
    whole = judgments.filter(pl.col("criterion").is_null(), pl.col("order").ne_missing("shuffled"))
    verdicts = whole["verdict"].drop_nulls().unique() if scale.kind == "ordinal" else ()
    truths = {stage: Truth.of(part, scale, verdicts) for stage, part in corpus.by_stage().items()}
    places = pl.DataFrame([corpus.column("id"), corpus.column("stage")])
    case = pl.int_range(pl.len())
    places = places.with_columns(case=case.over("stage") if len(truths) > 1 else case)
    in_step = whole["id"].equals(places["id"])
    placed = whole.hstack(places.drop("id")) if in_step else whole.join(places, on="id", maintain_order="left")
    parts = partitions(placed, "stage", "judge", "variant")
    lined = {Subject(*key): Outcomes(truths[key[0]], rows, family(key[1])) for key, rows in parts.items()}
    by_stage: dict[str | None, list[Outcomes]] = {}
    for subject, outcomes in lined.items():
        by_stage.setdefault(subject.stage, []).append(outcomes)
    for subject, outcomes in lined.items():
        outcomes.meet(by_stage[subject.stage])
    return lined
