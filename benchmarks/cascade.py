"""How much agreement a cascade gives up against the best single judge, from recorded verdicts.

python benchmarks/cascade.py CASES VERDICTS SMALL,SMALL,... [SPLITS]

For each rubric and split, the best judge of one half stands last, behind two of the small judges.
"""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from trueup.checks.outcomes import line_up
from trueup.domain.scale import Scale
from trueup.features.calibrate.ballots import Ballot, Voter
from trueup.features.calibrate.cheapest import halves, kappa_on
from trueup.read.cases import freeze, read_cases
from trueup.read.options import TableOptions
from trueup.read.table import read_table
from trueup.read.verdicts import read_recorded

MOST_SENT = 0.15


def voters_of(cases, verdicts):
    corpus = freeze(read_cases(cases, TableOptions()).cases, Scale())
    recorded = read_recorded(read_table(verdicts, TableOptions(), "verdicts"), corpus.frame["id"], Scale())
    lined = line_up(corpus, Scale(), recorded.judgments)
    return [Voter(subject, outcomes, np.zeros(len(outcomes.case))) for subject, outcomes in lined.items()]


def sent(ballot):
    return ballot.escalated[ballot.first].mean()


def one_split(voters, small, seed):
    """A row for each pair: kappa lost on the confirming half, to the last judge and to that half's own best."""
    choosing, confirming = halves(voters[0].outcomes.truth, seed)
    dear = max(voters, key=lambda voter: kappa_on(Ballot.of(None, [voter], choosing)))
    alone = {voter: kappa_on(Ballot.of(None, [voter], confirming)) for voter in voters}
    pairs = combinations([voter for voter in voters if voter.subject.judge in small and voter is not dear], 2)
    tried = [Ballot.of("cascade", [*pair, dear], choosing) for pair in pairs]
    chosen = max(tried, key=lambda ballot: (sent(ballot) <= MOST_SENT, kappa_on(ballot)))
    for ballot in tried:
        confirmed = Ballot.of("cascade", ballot.voters, confirming)
        yield {
            "chosen": ballot is chosen,
            "kappa lost": alone[dear] - kappa_on(confirmed),
            "in hindsight": max(alone.values()) - kappa_on(confirmed),
            "sent": sent(confirmed),
        }


def measure(cases, verdicts, small, splits):
    voters = voters_of(cases, verdicts)
    rows = pl.DataFrame(
        {"rubric": rubric} | row
        for rubric in dict.fromkeys(voter.subject.rubric for voter in voters)
        for seed in range(splits)
        for row in one_split([voter for voter in voters if voter.subject.rubric == rubric], small, seed)
    )
    both = [rows.filter("chosen").with_columns(pair=pl.lit("chosen")), rows.with_columns(pair=pl.lit("any"))]
    return (
        pl.concat(both)
        .group_by("rubric", "pair", maintain_order=True)
        .agg(pl.mean("kappa lost", "in hindsight", "sent"))
    )


if __name__ == "__main__":
    splits = int(sys.argv[4]) if sys.argv[4:] else 200
    print(measure(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3].split(","), splits))
