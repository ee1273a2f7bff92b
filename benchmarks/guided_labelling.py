"""How many labels guided labelling saves, and whether its intervals cover, by replaying known labels.

python benchmarks/guided_labelling.py CASES VERDICTS [RUNS [COLUMN=VALUE ...]]

Each judge is measured in turn. In each run it is joined by two others, picked at random.
The error is that of kappa against its value on all the cases.
"""

import sys

import numpy as np
import polars as pl

from trueup.checks.outcomes import line_up
from trueup.cli.options import row_filter
from trueup.domain.scale import Scale
from trueup.features.label.sampling import verdicts_and_dissent
from trueup.read.cases import freeze, read_cases
from trueup.read.options import TableOptions
from trueup.read.table import read_table
from trueup.read.verdicts import read_recorded
from trueup.stats.design import Design
from trueup.stats.guided import draw
from trueup.stats.kappa import confusion, kappa, kappa_of

SIZES = (50, 100)


def lined_up(cases, verdicts, where):
    options = TableOptions.of(where=where)
    corpus = freeze(read_cases(cases, options).cases, Scale())
    recorded = read_recorded(read_table(verdicts, options, "verdicts"), corpus.frame["id"], Scale())
    return line_up(corpus, Scale(), recorded.judgments)


def measure(lined, subject, runs, intervals, random):
    """For each size: the squared errors of guided and of uniform samples, and how often the interval covers."""
    truth, others = lined[subject].truth, [other for other in lined if other != subject]
    verdict, _ = verdicts_and_dissent({subject: lined[subject]}, subject)

    def sample(rows, weight):
        given = verdict[rows] >= 0
        return truth.label[rows[given]], verdict[rows[given]], weight[given]

    def value(rows, weight):
        labels, verdicts, weight = sample(rows, weight)
        return kappa_of(confusion(labels, verdicts, 2, weight), truth.distance)

    cases = len(verdict)
    whole, found = value(np.arange(cases), np.ones(cases)), []
    for run in range(runs):
        known = [subject, *(others[place] for place in random.choice(len(others), 2, replace=False))]
        order, draws = draw(*verdicts_and_dissent({s: lined[s] for s in known}, subject), random.random(cases))
        uniform = random.permutation(cases)
        for size in SIZES:
            weight, covered = 1 / draws.chances(size), None
            if run < intervals:
                # Without the groups, which would only widen the interval: its truth here is these very cases.
                labels, verdicts, kept = sample(order[:size], weight)
                low, high = kappa(labels, verdicts, truth.distance, Design(kept)).bounds()
                covered = bool(low <= whole <= high)
            errors = [value(order[:size], weight), *(value(uniform[:n], np.ones(n)) for n in (size, 2 * size))] - whole
            found.append((size, *errors, covered))
    schema = {"labels": int, "guided": float, "uniform": float, "twice": float, "covered": bool}
    squared = (pl.col("guided", "uniform", "twice") ** 2).mean()
    return (
        pl.DataFrame(found, schema, orient="row")
        .group_by("labels")
        .agg(squared, pl.col("covered").mean(), bias=pl.col("guided").mean())
    )


def saving(lined, runs, intervals=250):
    """A row for each judge and size. `saving` is how many times the labels uniform sampling needs for that error."""
    random, cases = np.random.default_rng(0), len(next(iter(lined.values())).truth.label)
    table = pl.concat(measure(lined, s, runs, intervals, random).with_columns(judge=pl.lit(s.judge)) for s in lined)
    # Without replacement, the squared error of n labels goes as 1/n - 1/cases.
    per_label = (
        pl.col("uniform") / (1 / pl.col("labels") - 1 / cases) + pl.col("twice") / (0.5 / pl.col("labels") - 1 / cases)
    ) / 2
    needed = 1 / (pl.col("guided") / per_label + 1 / cases)
    return table.with_columns(saving=needed / pl.col("labels"), rmse=pl.col("guided").sqrt()).sort("labels", "judge")


if __name__ == "__main__":
    table = saving(lined_up(*sys.argv[1:3], row_filter(sys.argv[4:])), int(sys.argv[3]) if sys.argv[3:] else 1000)
    for (labels,), rows in table.partition_by("labels", as_dict=True).items():
        print(
            f"{labels} labels: uniform sampling needs {rows['saving'].median():.2f} times as many "
            f"(median of {len(rows)} judges, {rows['saving'].min():.2f} to {rows['saving'].max():.2f}); "
            f"error {rows['rmse'].median():.3f}; largest bias {rows['bias'].abs().max():.3f}; "
            f"90% intervals cover in {rows['covered'].mean():.1%} of runs (worst judge {rows['covered'].min():.1%})"
        )
