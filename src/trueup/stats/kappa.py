"""Cohen's kappa, plain or weighted, with bounds that hold in small and lopsided samples."""

from functools import cache

import numpy as np

from trueup.stats.design import Codes, Design, Floats
from trueup.stats.estimate import Estimate

_DRAWS = 4000
_DRAWS_IN_THE_TAIL = 100
MOST_NUMBERS_DRAWN = 8_000_000


def plain_distance(classes: int) -> Floats:
    return 1 - np.eye(classes)


def quadratic_distance(scores: Floats) -> Floats:
    gaps = np.square(scores[:, None] - scores[None, :])
    return gaps / (gaps.max() or 1)


def confusion(labels: Codes, verdicts: Codes, classes: int, weight: Floats | None = None) -> Floats:
    cells = np.bincount(labels.astype(np.intp) * classes + verdicts, weight, classes**2)
    return cells.reshape(classes, classes).astype(np.float64)


def kappa_of(tables: Floats, distance: Floats) -> Floats:
    """Kappa for each table on the last two axes; NaN where chance alone would agree perfectly."""
    return _kappa((tables * distance).sum((-2, -1)), tables.sum(-1), tables.sum(-2), distance)


def pulls_on_kappa(table: Floats, distance: Floats) -> tuple[Floats, float]:
    """How hard a row in each cell of the table pulls on its kappa, and how hard one plain error does."""
    by_label, by_verdict = table.sum(1) / table.sum(), table.sum(0) / table.sum()
    by_chance = float(by_label @ distance @ by_verdict)
    on_chance = (distance @ by_verdict)[:, None] + by_label @ distance - by_chance
    pulls = ((1 - kappa_of(table, distance)) * on_chance - distance) / by_chance
    return pulls, 1 / float(by_label @ (distance > 0) @ by_verdict)


def draws_for(alpha: float) -> int:
    return max(_DRAWS, int(_DRAWS_IN_THE_TAIL / alpha))


def kappa(labels: Codes, verdicts: Codes, distance: Floats, design: Design | None = None) -> Estimate | None:
    """None when the labels hold fewer than two classes: then nothing can be said of agreement.

    The cells are drawn from a Dirichlet distribution, with one extra disagreement for the lower bound and
    one extra agreement for the upper, as the Clopper-Pearson bounds do for a share.
    """
    design = design or Design.simple(len(labels))
    classes = len(distance)
    table = confusion(labels, verdicts, classes, design.weight)
    label_totals = table.sum(1)
    present = label_totals > 0
    if present.sum() < 2:
        return None
    value = float(kappa_of(table, distance))
    squares = confusion(labels, verdicts, classes, np.square(design.weight))
    typical = np.divide(squares.sum(1), label_totals, out=np.zeros(classes), where=present)

    pulls, one_error = pulls_on_kappa(table, distance)
    clustering = design.clustering(pulls[labels, verdicts], one_error)

    rows, columns = np.nonzero(table)
    cell_weight = squares[rows, columns] / table[rows, columns]
    rarity = np.divide(typical, label_totals, out=np.zeros(classes), where=present)

    @cache
    def bounds(alpha: float, growth: float) -> tuple[float, float]:
        random = np.random.default_rng(0)  # The same evidence always gives the same bounds.
        draws = min(draws_for(alpha), MOST_NUMBERS_DRAWN // max(len(rows), classes))
        inflation = clustering.inflation(alpha) / growth
        shape = table[rows, columns] / cell_weight / inflation
        cells = random.standard_gamma(shape, (draws, len(rows))) * cell_weight
        apart = cells @ distance[rows, columns]
        by_label, by_verdict = cells @ np.eye(classes)[rows], cells @ np.eye(classes)[columns]

        def with_one_more(odds: Floats) -> Floats:
            row, column = np.divmod(random.choice(odds.size, draws, p=odds.ravel() / odds.sum()), classes)
            extra = random.standard_exponential(draws) * typical[row]
            return _kappa(
                apart + extra * distance[row, column],
                by_label + np.eye(classes).take(row, 0) * extra[:, None],
                by_verdict + np.eye(classes).take(column, 0) * extra[:, None],
                distance,
            )

        low = np.quantile(np.nan_to_num(with_one_more(distance * typical[:, None] ** 2)), alpha)
        high = np.quantile(np.nan_to_num(with_one_more(np.diag(rarity)), nan=1.0), 1 - alpha)
        return min(value, float(low)), max(value, float(high))

    return Estimate(value, len(labels), bounds)


def _kappa(apart: Floats, by_label: Floats, by_verdict: Floats, distance: Floats) -> Floats:
    ones = np.ones(len(distance))  # A product adds up a short axis many times faster than `sum`.
    by_chance = ((by_label @ distance) * by_verdict) @ ones
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(1 - apart * (by_label @ ones) / by_chance)
