"""How a sample was drawn: its weights, and which of its rows are not independent."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def inner(a: Floats, b: Floats) -> float:
    """Not `a @ b`, which wakes threads that then spin."""
    return float(np.einsum("i,i", a, b))


@dataclass(frozen=True)
class Design:
    weight: Floats
    cluster: Codes | None = None

    @classmethod
    def simple(cls, n: int) -> "Design":
        return cls(np.ones(n))

    def __getitem__(self, rows: Mask | Codes) -> "Design":
        return Design(self.weight[rows], None if self.cluster is None else self.cluster[rows])

    @cached_property
    def total(self) -> float:
        return float(self.weight.sum())

    @cached_property
    def total_squares(self) -> float:
        return inner(self.weight, self.weight)

    @property
    def typical_weight(self) -> float:
        """The weight of the row behind a random unit of the population: what one more error would weigh."""
        return self.total_squares / self.total

    def clustering(self, residuals: Floats, error_size: float = 1.0) -> "Clustering":
        """`residuals` are each row's pull on the estimate, and `error_size` that of one plain error."""
        if self.cluster is None:
            return Clustering()
        totals = np.bincount(self.cluster, self.weight)
        clusters = int(np.count_nonzero(totals))
        if clusters == len(self.weight):
            return Clustering()
        at_worst = float(np.square(totals).sum() / self.total_squares)
        if clusters == 1:
            return Clustering(at_worst)
        pulls = self.weight * residuals
        between = np.square(np.bincount(self.cluster, pulls)).sum() * clusters / (clusters - 1)
        # Few errors say little about whether errors come in clusters, so one is imagined that surely does.
        imagined = (self.typical_weight * error_size) ** 2
        effect = (between + imagined * at_worst) / (np.square(pulls).sum() + imagined)
        return Clustering(max(1.0, float(effect)), (clusters - 1, len(self.weight) - 1))


@dataclass(frozen=True)
class Clustering:
    effect: float = 1.0
    """How many times the variance is that of independent rows."""
    freedom: tuple[int, int] | None = None
    """Degrees of freedom with and without the clusters."""

    def inflation(self, alpha: float) -> float:
        """The effect, widened because it was itself estimated from few clusters (Korn and Graubard)."""
        if self.freedom is None:
            return self.effect
        clustered, independent = special.stdtrit(self.freedom, alpha)
        return self.effect * float(clustered / independent) ** 2
