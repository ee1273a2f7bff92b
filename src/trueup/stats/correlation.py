"""How closely two sets of scores move together. Everything is computed from their table of counts."""

import math

import numpy as np

from trueup.stats.design import Codes, Floats

_MOST_LEVELS = 2000


def levels_of(scores: Floats) -> tuple[Floats, Codes]:
    """The different scores in order, and each score's place among them. Very many are rounded to fewer."""
    levels, codes = np.unique(scores, return_inverse=True)
    if len(levels) <= _MOST_LEVELS:
        return levels, codes
    step = (levels[-1] - levels[0]) / (_MOST_LEVELS - 1)
    return np.unique(np.round(scores / step) * step, return_inverse=True)


def correlations(x: tuple[Floats, Codes], y: tuple[Floats, Codes], weight: Floats) -> dict[str, float | None]:
    """Each side is its levels and codes. Kendall's is tau-b. A side that never varies has no correlation."""
    (x_levels, x_codes), (y_levels, y_codes) = x, y
    cells = np.bincount(x_codes.astype(np.int64) * len(y_levels) + y_codes, weight, len(x_levels) * len(y_levels))
    table = cells.reshape(len(x_levels), len(y_levels)) / cells.sum()
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    found: dict[str, float | None] = {
        "mean_label": float(rows @ x_levels),
        "mean_score": float(columns @ y_levels),
        "rmse": math.sqrt((table * np.subtract.outer(x_levels, y_levels) ** 2).sum()),
    }
    if min(np.count_nonzero(rows), np.count_nonzero(columns)) < 2:
        return found | dict.fromkeys(("pearson", "spearman", "kendall"))

    def pearson(a: Floats, b: Floats) -> float:
        a, b = a - rows @ a, b - columns @ b
        return float(a @ table @ b / math.sqrt((rows @ a**2) * (columns @ b**2)))

    above = table.cumsum(axis=0) - table
    lower = above.cumsum(axis=1) - above
    higher = above.sum(axis=1, keepdims=True) - lower - above
    return found | {
        "pearson": pearson(x_levels, y_levels),
        "spearman": pearson(rows.cumsum() - rows / 2, columns.cumsum() - columns / 2),
        "kendall": float(2 * (table * (lower - higher)).sum() / math.sqrt((1 - rows @ rows) * (1 - columns @ columns))),
    }
