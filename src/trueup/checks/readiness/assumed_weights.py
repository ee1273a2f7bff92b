"""A column that is merely named `weight` may hold kilograms. No check passes on its word alone."""

from dataclasses import replace

import polars as pl

from trueup.checks.outcomes import Outcomes
from trueup.domain.case import ASSUMED_WEIGHT
from trueup.domain.corpus import Corpus
from trueup.domain.report import Check

_STEP = (
    "it passes only with the `weight` column as sampling weights. "
    "If that is what it holds, give --map weight=weight, and otherwise --map weight="
)


def without_assumed_weights(outcomes: Outcomes) -> Outcomes | None:
    """Gives the same answers on cases that have only the weights that we know of. None if none was assumed."""
    corpus = outcomes.truth.corpus
    assumed = corpus.column(ASSUMED_WEIGHT).cast(pl.Float64, strict=False)
    if assumed.drop_nulls().n_unique() < 2:
        return None
    known = corpus.column("weight").cast(pl.Float64) / assumed.fill_null(1)
    plain = Corpus(corpus.frame.drop(ASSUMED_WEIGHT).with_columns(weight=known.cast(pl.String)))
    return replace(outcomes, truth=replace(outcomes.truth, corpus=plain), rivals=[])


def withheld(checks: dict[str, Check], unweighted: dict[str, Check]) -> dict[str, Check]:
    """Leaves unmeasured each check that the assumed weights turn from a fail into a pass."""
    for name, check in checks.items():
        plain = unweighted[name]
        if check.value is not None and plain.value is not None and plain.state != check.state:
            check.note = " ".join(filter(None, (check.note, f"Without the weights it is {plain.value:.2f}.")))
        if check.state == "pass" and plain.state == "fail":
            check.state, check.next = "unmeasured", _STEP
    return checks
