"""Takes an armed judge through the cases that armed it, a few at a time and round after round."""

from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import polars as pl

from trueup.domain.arming import Arming
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.exchange import Draw, Plan
from trueup.domain.judgment import Judgment
from trueup.domain.scale import FAIL, PASS
from trueup.judging.judge import Task
from trueup.ledger import rejudgings
from trueup.ledger.database import Ledger
from trueup.ledger.frames import load_corpus, load_frame
from trueup.workflows.bindings import Bound


@dataclass(frozen=True)
class Rota:
    """The arming cases of one label. Each round has an order and draws of its own, so a run can be resumed."""

    arming: Arming
    bound: Bound
    label: str
    cases: Corpus
    at_arming: list[bool]
    """Whether each verdict of the scoring run and the repeat was wrong."""
    start: int
    turns: int

    def plans(self) -> list[Plan[Judgment]]:
        ids, bound = self.cases.frame["id"].to_list(), self.bound

        @cache
        def order(series: str) -> list[int]:
            return sorted(range(len(ids)), key=lambda row: digest(series, ids[row]))

        plans = []
        for turn in range(self.start, self.start + self.turns):
            series = f"watch {self.arming.id} {turn // len(ids)}"
            (case,) = self.cases.cases([order(series)[turn % len(ids)]])
            plans.append(bound.judge.plan(Task(case, bound.rubric, bound.scale, Draw(1, series))))
        return plans

    def record(self, ledger: Ledger, outcomes: list[Judgment | None]) -> list[Judgment]:
        """Stops at the first gap. The replies after it are in the ledger, and the next run takes them up."""
        judgments = [judgment for judgment in takewhile(bool, outcomes) if judgment]
        decisions = [self.bound.decision(judgment.verdict) for judgment in judgments]
        wrong = [None if decision is None else decision != self.label for decision in decisions]
        rejudgings.record(ledger, self.arming.id, self.label, self.start, wrong)
        return judgments


def rotas(ledger: Ledger, arming: Arming, bound: Bound, sample: int) -> list[Rota]:
    """Two turns in three go to accepted cases, since a false fail is what an armed gate can cost."""
    corpus = load_corpus(ledger, arming.corpus).frame
    verdicts = load_frame(ledger, arming.judgments).filter(pl.col("verdict").is_not_null())
    found = []
    for label, turns in ((PASS, sample - sample // 3), (FAIL, sample // 3)):
        cases = corpus.filter(pl.col("label") == label).join(verdicts, on="id", how="semi", maintain_order="left")
        wrong = (verdicts.join(cases, on="id", how="semi")["verdict"] != label).to_list()
        start = len(rejudgings.so_far(ledger, arming.id, label))
        found.append(Rota(arming, bound, label, Corpus(cases), wrong, start, turns))
    return found
