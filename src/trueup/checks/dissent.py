"""How far other opinions are from a judge's verdict. It needs no label, and errors gather where it is high."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from trueup.checks.outcomes import Outcomes, Subject
from trueup.checks.truth import NONE
from trueup.stats.design import Codes, Floats


def verdicts_and_dissent(lined: Mapping[Subject, Outcomes], on_trial: Subject) -> tuple[Codes, Floats]:
    """For each case, the first verdict of the judge on trial, and the share of other opinions that differ from it.

    Each judge has one vote, divided among its trials, rubrics and orders.
    """
    own = lined[on_trial]
    cases = len(own.truth.label)
    measured = own.first & ~own.swapped
    verdict = np.full(cases, NONE, dtype=np.int16)
    verdict[own.case[measured]] = own.verdict[measured]

    tallies: dict[str, Floats] = defaultdict(lambda: np.zeros((2, cases)))
    for subject, outcomes in lined.items():
        rows = (outcomes.verdict != NONE) & (verdict[outcomes.case] != NONE)
        if outcomes is own:
            rows &= ~measured
        case = outcomes.case[rows]
        apart = np.sqrt(own.truth.distance[verdict[case], outcomes.verdict[rows]])
        tallies[subject.judge] += np.bincount(case, apart, cases), np.bincount(case, minlength=cases)
    against, opinions = np.stack(list(tallies.values()), 1)
    return verdict, (against / np.maximum(opinions, 1)).sum(0) / np.maximum((opinions > 0).sum(0), 1)
