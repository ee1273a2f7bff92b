"""How well the people who labelled agree with each other: no judge can be expected to do better."""

import re
from itertools import permutations

import numpy as np
import polars as pl

from trueup.checks.truth import Truth
from trueup.domain.case import structured
from trueup.domain.errors import shown
from trueup.domain.result import Labellers
from trueup.domain.scale import UNDECIDED, Scale, folded
from trueup.stats.design import Design
from trueup.stats.kappa import kappa

COLUMN = "human_labels"

_MOST_A_CASE, _MOST_CLASSES, _MOST_NAMED = 5, 100, 5
_BETWEEN_LABELS = re.compile(r"[,;|\n]")


def labeller_agreement(truth: Truth) -> Labellers | None:
    """Fleiss' kappa, which is Cohen's over every ordered pair of a case's labels. None where no case has two.

    Every case gives equally many of its first labels. A third opinion that was asked only to break a tie would
    otherwise count as agreement.
    """
    cells = truth.corpus.column(COLUMN)
    written = {cell: _votes(cell) for cell in cells.drop_nulls().unique(maintain_order=True)}
    spellings = list(dict.fromkeys(vote for votes in written.values() for vote in votes))
    scale = truth.scale
    if not any(map(scale.read, spellings)):  # Agreement can be counted in the labellers' own words too.
        scale = Scale("classes", tuple(dict.fromkeys(map(folded, spellings)))[:_MOST_CLASSES])
    meaning = {vote: label for vote in spellings if (label := scale.read(vote))}
    given = {cell: [meaning[vote] for vote in votes if vote in meaning] for cell, votes in written.items()}
    if not (several := {cell: labels for cell, labels in given.items() if len(labels) > 1}):
        return None
    each = min(_MOST_A_CASE, *map(len, several.values()))
    kind = cells.replace_strict(list(several), range(len(several)), default=None, return_dtype=pl.Int64)
    case = kind.is_not_null().arg_true().to_numpy()
    labels = pl.Series([label for its in several.values() for label in its[:each]])
    coding = Truth.of(truth.corpus, scale, labels.unique())
    codes = coding.codes(labels).reshape(-1, each)[kind.drop_nulls().to_numpy()]

    first, second = (codes[:, side].ravel() for side in np.array(list(permutations(range(each), 2))).T)
    rows = np.repeat(case, each * (each - 1))
    design = truth.design[rows]
    design = Design(design.weight, rows) if design.cluster is None else design
    estimate = kappa(first, second, coding.distance, design)
    low, high = estimate.bounds() if estimate else (None, None)
    return Labellers(
        cases=len(case),
        labels_a_case=each,
        agreement=float(np.average(first == second, weights=design.weight)),
        kappa=estimate.value if estimate else None,
        low=low,
        high=high,
        left_out=[shown(vote) for vote in spellings if vote not in meaning][:_MOST_NAMED],
    )


def _votes(cell: str) -> list[str]:
    """From a list, an object from labeller to label, or labels with commas between them."""
    held = structured(cell)
    if isinstance(held, str):  # A list that Python printed has quotation marks that JSON does not allow.
        held = [item for part in _BETWEEN_LABELS.split(held) if (item := part.strip(" []'\"")) != "None"]
    items = held.values() if isinstance(held, dict) else held
    return [str(item) for item in items if item is not None and folded(str(item)) not in UNDECIDED]
