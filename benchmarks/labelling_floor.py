"""How often a simulated judge at a floor is passed, when the labelling page decides after every label.

python benchmarks/labelling_floor.py [RUNS]
"""

import sys

import numpy as np
import polars as pl
from scipy import special

from trueup.checks.outcomes import line_up
from trueup.checks.readiness.decided_rows import FEWEST_OF_AN_OUTCOME
from trueup.domain import judgment_table
from trueup.domain.corpus import Corpus
from trueup.domain.scale import Scale
from trueup.domain.settings import Settings
from trueup.features.label.progress import decide
from trueup.stats.design import Design
from trueup.stats.estimate import ALPHA
from trueup.stats.guided import draw
from trueup.stats.kappa import confusion, kappa, kappa_of, plain_distance
from trueup.stats.proportion import proportion

# The share of bad cases, the false fails and the misses. The first three give a kappa of 0.4.
AT_A_FLOOR = [(0.5, 0.03, 0.57), (0.2, 0.02, 0.67), (0.08, 0.01, 0.695), (0.5, 0.2, 0.02)]

DISTANCE, SETTINGS = plain_distance(2), Settings()


def world(random, bad, false_fails, misses, alone=False, cases=2000):
    """Labels, verdicts (1 is pass) and dissent. Unless the judge is `alone`, two others err on the same hard cases."""
    good, hard = np.arange(cases) >= bad * cases, random.normal(size=cases)
    slips = 0.8 * hard + 0.6 * random.normal(size=(3, cases))
    wrong = np.zeros(cases, bool)
    for rows, rate in ((good, false_fails), (~good, misses)):
        wrong[rows] = slips[0, rows] < np.quantile(slips[0, rows], rate)
    verdict = good ^ wrong
    dissent = ((good ^ (slips[1:] < special.ndtri(0.1))) != verdict).mean(0)
    return good.astype(int), verdict.astype(int), np.zeros(cases) if alone else dissent


def value(label, verdict, weight=None):
    return kappa_of(confusion(label, verdict, 2, weight), DISTANCE)


def first_pass(label, verdict, dissent, random, most=300):
    """How many labels it takes to pass, if that happens."""
    order, draws = draw(verdict, dissent, random.random(len(label)))
    for drawn in range(30, most + 1):
        sample = label[order[:drawn]], verdict[order[:drawn]], 1 / draws.chances(drawn)
        if _could_pass(*sample) and decide(_outcomes(*sample), SETTINGS).state == "pass":
            return drawn
    return None


def share_passed(rates, alone, runs, most=300):
    random = np.random.default_rng(1)
    its = world(random, *rates, alone)
    return np.mean([first_pass(*its, random, most) is not None for _ in range(runs)])


def _could_pass(label, verdict, weight):
    """Only for speed: what fails under the plain bounds fails under stricter ones."""
    agreement, false_fail = SETTINGS.bars["kappa"], SETTINGS.bars["false_fail"]
    if np.bincount(label, minlength=2).min() < FEWEST_OF_AN_OUTCOME:
        return False
    if value(label, verdict, weight) < agreement.target - 1e-6:
        return False
    rate = proportion(verdict[label == 1] == 0, Design(weight[label == 1]))
    if rate.value > false_fail.target + 1e-6 or rate.bounds(ALPHA)[1] > false_fail.floor:
        return False
    estimate = kappa(label, verdict, DISTANCE, Design(weight))
    return estimate is not None and estimate.bounds(ALPHA)[0] >= agreement.floor


def _outcomes(label, verdict, weight):
    words, ids = pl.Series(["fail", "pass"]), np.arange(len(label))
    cases = pl.DataFrame({"id": ids, "label": words.gather(label), "weight": weight}).cast(pl.String)
    judgments = judgment_table.completed(
        cases.select("id", trial=1, judge=pl.lit("judge"), verdict=words.gather(verdict))
    )
    (outcomes,) = line_up(Corpus(cases), Scale(), judgments).values()
    return outcomes


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 400
    for rates in AT_A_FLOOR:
        alone, joined = (share_passed(rates, alone, runs) for alone in (True, False))
        print("bad cases {:.0%}, false fails {:.0%}, misses {:.0%}:".format(*rates), end=" ")
        print(f"passed in {alone:.1%} of runs alone, and in {joined:.1%} beside two other judges", flush=True)
