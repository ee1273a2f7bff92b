"""Looks for a decline in each armed judge, and disarms on evidence of one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import numpy as np
import polars as pl

from trueup.domain.access import Action
from trueup.domain.arming import Arming, DisarmCause, stage_key
from trueup.domain.corpus import Corpus
from trueup.domain.digest import digest
from trueup.domain.errors import InputError
from trueup.domain.exchange import Draw, Plan, Progress
from trueup.domain.judgment import Judgment
from trueup.domain.report import worst
from trueup.domain.scale import FAIL, PASS
from trueup.features.gate import drift
from trueup.features.gate.bindings import OpenBinding
from trueup.features.gate.report import Error, Signal, WatchedPair, WatchReport
from trueup.features.gate.standing import Standing, standings
from trueup.judging.judge import Task
from trueup.ledger import armings, attempts
from trueup.ledger.database import Ledger
from trueup.ledger.frames import load_corpus, load_frame
from trueup.project.project import Project
from trueup.project.run import Run, RunSettings
from trueup.stats.estimate import REPEATED_LOOKS_ALPHA
from trueup.stats.proportion import proportion


@dataclass(frozen=True)
class Rota:
    """The arming cases of one label. Each round has an order and draws of its own, so a run can be resumed."""

    arming: Arming
    bound: OpenBinding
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
        armings.record(ledger, self.arming.id, self.label, self.start, wrong)
        return judgments


def rotas(ledger: Ledger, arming: Arming, bound: OpenBinding, sample: int) -> list[Rota]:
    """Two turns in three go to accepted cases, since a false fail is what an armed gate can cost."""
    corpus = load_corpus(ledger, arming.corpus).frame
    verdicts = load_frame(ledger, arming.judgments).filter(pl.col("verdict").is_not_null())
    found = []
    for label, turns in ((PASS, sample - sample // 3), (FAIL, sample // 3)):
        cases = corpus.filter(pl.col("label") == label).join(verdicts, on="id", how="semi", maintain_order="left")
        wrong = (verdicts.join(cases, on="id", how="semi")["verdict"] != label).to_list()
        start = len(armings.so_far(ledger, arming.id, label))
        found.append(Rota(arming, bound, label, Corpus(cases), wrong, start, turns))
    return found


SAMPLE = 30
_LARGEST_SAMPLE = 10_000
_MOST_WITHOUT_VERDICT = 0.2
_ERROR_ON: dict[str, Error] = {PASS: "false_fail", FAIL: "false_pass"}


def watch(
    stage: str | None = None,
    *,
    sample: int = SAMPLE,
    budget: float | None = None,
    concurrency: int | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> WatchReport:
    """Judge `sample` cases of each armed pair's corpus again, and weigh them with all earlier ones and the audits."""
    limits = RunSettings(budget, concurrency, confirm, on_progress)
    if not 0 <= sample <= _LARGEST_SAMPLE:
        raise InputError(f"the sample must be from 0 to {_LARGEST_SAMPLE:,} cases")
    with Project() as project:
        project.require(Action.WATCH)
        pairs = standings(project, stage and stage_key(stage))
        if not any(pair.armed for pair in pairs):
            note = "Nothing is armed, so there is nothing to watch. See: trueup status"
            return WatchReport(state="unmeasured", pairs=[_unwatched(pair) for pair in pairs], notes=[note])
        ledger = project.ledger
        work = [
            rotas(ledger, pair.arming, pair.bound, sample)
            if pair.armed and pair.bound and not pair.from_certificate
            else []
            for pair in pairs
        ]
        limits.approve(project, lambda: [plan for its in work for rota in its for plan in rota.plans()])
        with Run(project, "watch", [pair.arming.id for pair in pairs], limits) as run:
            watched = [
                _watched(ledger, run, pair.arming, its) if pair.armed else _unwatched(pair)
                for pair, its in zip(pairs, work, strict=True)
            ]
            # A pair that was disarmed before has no authority left to watch over.
            state = worst(result.state for result, pair in zip(watched, pairs, strict=True) if not pair.final)
            return run.finish(WatchReport(state=state, pairs=watched))


def _unwatched(pair: Standing) -> WatchedPair:
    return _named(pair.arming).model_copy(update={"state": "unmeasured", "armed": False, "reason": pair.reason})


def _named(arming: Arming) -> WatchedPair:
    binding = arming.binding
    return WatchedPair(stage=binding.stage, rubric=binding.rubric, judge=binding.judge, state="pass", armed=True)


def _watched(ledger: Ledger, run: Run, arming: Arming, work: Sequence[Rota]) -> WatchedPair:
    judgments = [judgment for rota in work for judgment in rota.record(ledger, run.runner.run(rota.plans()))]
    pair = _named(arming)
    pair.judged, pair.no_verdict = len(judgments), sum(judgment.verdict is None for judgment in judgments)
    pair.signals = [*(_on_corpus(ledger, rota) for rota in work), *_in_audits(ledger, arming, work)]
    if ending := _ending(arming, judgments, pair.signals):
        armings.disarm(ledger, arming, *ending)
        pair.state, pair.armed, pair.reason = "fail", False, ending[1]
    elif lack := _lack(pair, work):
        pair.state, pair.reason = "unmeasured", lack
    return pair


def _on_corpus(ledger: Ledger, rota: Rota) -> Signal:
    since = [wrong for wrong in armings.so_far(ledger, rota.arming.id, rota.label) if wrong is not None]
    return drift.on_corpus(_ERROR_ON[rota.label], rota.at_arming, since)


def _in_audits(ledger: Ledger, arming: Arming, work: Sequence[Rota]) -> list[Signal]:
    """New work may be harder than the corpus, so it is held to what the arming allowed, not to what it measured."""
    allowed = {PASS: arming.bars["false_fail"].target}
    for rota in work:
        if rota.label == FAIL and (misses := proportion(np.array(rota.at_arming))):
            # Both trials judged the same cases, so they weigh as half as many.
            allowed[FAIL] = misses.bounds(REPEATED_LOOKS_ALPHA, 0.5)[1]
    audits = [audit for audit in attempts.audited(ledger, arming.id) if audit.verdict]
    least_chance = min(arming.audit.passes, arming.audit.fails)
    return [
        drift.in_audits(
            _ERROR_ON[label],
            rate,
            [(audit.verdict != label, 1 / audit.weight) for audit in audits if audit.label == label],
            least_chance,
        )
        for label, rate in allowed.items()
    ]


def _ending(arming: Arming, judgments: Sequence[Judgment], signals: Sequence[Signal]) -> tuple[DisarmCause, str] | None:
    for judgment in judgments:
        if reason := arming.other_model(judgment.model):
            return "model", reason
    for signal in signals:
        if signal.decisive:
            errors = "false fails" if signal.error == "false_fail" else "misses"
            seen, usual = ("audits", "allowed") if signal.source == "audit" else ("corpus cases", "at arming")
            return "drift", (
                f"drift: {errors} are at {signal.recent_rate:.0%} in the last {signal.recent_n:,} {seen}, "
                f"against {signal.usual:.0%} {usual}"
            )
    return None


def _lack(pair: WatchedPair, work: Sequence[Rota]) -> str | None:
    if pair.judged < sum(rota.turns for rota in work):
        return "the run was cut short"
    if pair.no_verdict > _MOST_WITHOUT_VERDICT * pair.judged:
        return f"{pair.no_verdict:,} of {pair.judged:,} answers held no verdict"
    if not any(signal.n for signal in pair.signals):
        why = "no case was judged again" if work else "this ledger does not hold the certificate's corpus"
        return f"{why}, and no audit has been answered"
    return None
