"""A corpus as the arrays that checks need."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from trueup.domain.corpus import Corpus
from trueup.domain.family import families_in, family_of
from trueup.domain.scale import BLANKS, Scale, folded, number_text
from trueup.stats.design import Codes, Design, Floats, Mask
from trueup.stats.kappa import plain_distance, quadratic_distance

NONE = -1
"""The code of an undecided label, a missing verdict or an unknown length."""

FEWEST_CLUSTERS = 10
"""Fewer groups than this are topics that the corpus covers, not a sample of groups."""

_MOST_LEVELS = 201
_NOBODY = BLANKS | {"unknown", "?"}


@dataclass(frozen=True, eq=False)
class Truth:
    corpus: Corpus
    scale: Scale
    classes: tuple[str, ...]

    @classmethod
    def of(cls, corpus: Corpus, scale: Scale, verdicts: Iterable[str] = ()) -> "Truth":
        """An ordinal scale's levels are the scores that occur, among the labels and `verdicts`."""
        if scale.kind != "ordinal":
            return cls(corpus, scale, scale.classes)
        levels = np.unique([float(text) for text in (*corpus.column("label").drop_nulls().unique(), *verdicts)])
        if len(levels) > _MOST_LEVELS:
            levels = np.linspace(levels[0], levels[-1], _MOST_LEVELS)
        return cls(corpus, scale, tuple(map(number_text, levels)) or ("0",))

    def codes(self, answers: pl.Series) -> Codes:
        if self.scale.kind != "ordinal":
            coded = answers.cast(pl.Enum(self.classes), strict=False).to_physical()
            return coded.cast(pl.Int16).fill_null(NONE).to_numpy()
        scores = answers.cast(pl.Float64).to_numpy()
        borders = (self.levels[1:] + self.levels[:-1]) / 2
        if (mark := self.scale.pass_at) is not None:  # Rounding must take no score across the pass mark.
            borders[(self.levels[:-1] < mark) & (mark <= self.levels[1:])] = mark
        nearest = np.searchsorted(borders, scores, side="right")
        return np.where(np.isnan(scores), NONE, nearest).astype(np.int16)

    @cached_property
    def label(self) -> Codes:
        return self.codes(self.corpus.column("label"))

    @cached_property
    def levels(self) -> Floats:
        return np.array(self.classes, dtype=np.float64)

    @cached_property
    def distance(self) -> Floats:
        return quadratic_distance(self.levels) if self.scale.kind == "ordinal" else plain_distance(len(self.classes))

    @cached_property
    def passing(self) -> Mask | None:
        """For each class, whether it lets work through."""
        return np.array([self.scale.passes(name) for name in self.classes]) if self.scale.can_fail else None

    @cached_property
    def favour(self) -> Floats | None:
        """For each class, how kind it is to the work, from 0 to 1. Of a pair, the work is `output_a`."""
        if self.scale.kind == "pairwise":
            return np.array([{"a": 1.0, "b": 0.0}.get(name, 0.5) for name in self.classes])
        if self.scale.kind == "ordinal":
            low, high = self.scale.bounds or (self.levels[0], self.levels[-1])
            return (self.levels - low) / ((high - low) or 1)
        return None if self.passing is None else self.passing.astype(np.float64)

    @cached_property
    def design(self) -> Design:
        weight = self.corpus.column("weight").cast(pl.Float64).fill_null(1).to_numpy()
        groups = self.corpus.column("group")
        if groups.null_count() == len(groups):
            return Design(weight)
        named = groups.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
        # A case outside every group is a cluster of its own.
        cluster = np.where(named > 0, named, named.max() + np.cumsum(named == 0))
        return Design(weight, cluster if cluster.max() >= FEWEST_CLUSTERS else None)

    @cached_property
    def longer(self) -> Codes:
        """1 in the longer half of the case's label and 0 in the shorter. Of a pair, whether `a` is longer."""
        half = np.full(len(self.corpus), NONE, dtype=np.int16)
        if self.scale.kind == "pairwise":
            a, b = (self.corpus.column(side).str.len_chars().to_numpy() for side in ("output_a", "output_b"))
            half[a > b], half[a < b] = 1, 0
            return half
        lengths = self.corpus.work_lengths().cast(pl.Float64).to_numpy()
        for code in range(len(self.classes)):
            if (own := (self.label == code) & ~np.isnan(lengths)).any():
                middle = np.median(lengths[own])
                above = lengths[own] > middle
                half[own] = above if above.any() else lengths[own] >= middle
        return half

    @cached_property
    def authors(self) -> dict[str, str]:
        """From each named author of labelled work to its family."""
        named = self.corpus.column("author").filter(self.label != NONE).drop_nulls().unique()
        return {author: family_of(author) for author in named if folded(author) not in _NOBODY}

    def written_by(self, family: str, inside: bool = True) -> Mask:
        names = [author for author, its in self.authors.items() if (its in families_in(family)) == inside]
        return self.corpus.column("author").is_in(names).fill_null(False).to_numpy()
