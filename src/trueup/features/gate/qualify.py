"""Scores a captured corpus, and repeats that run. Neither stops early, since either may arm a judge."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

import polars as pl

from trueup.domain import judgment_table
from trueup.domain.access import Action
from trueup.domain.digest import digest
from trueup.domain.errors import InputError, shown
from trueup.domain.exchange import Progress
from trueup.domain.report import CostReport, worst
from trueup.features.gate.bindings import scoring_command
from trueup.features.gate.decide import ScoringEvidence, weigh
from trueup.features.gate.eligibility import Contender, chosen_contenders, same_contenders
from trueup.features.gate.report import ScoringReport
from trueup.features.gate.standing import scored_pair, standings
from trueup.ledger import runs, scorings
from trueup.ledger.claims import claimed
from trueup.ledger.database import Ledger, now
from trueup.ledger.frames import load_corpus, load_frame
from trueup.ledger.rubrics import store_rubric
from trueup.ledger.schema import enforcing as schema
from trueup.project.live import Sample, SampleProgress, ask_everything, whole_plans
from trueup.project.project import Project, several
from trueup.project.run import Run, RunSettings
from trueup.read.options import ReadOptions, TableOptions
from trueup.runner.estimate import estimate

RubricFile = str | PathLike[str]

_FRESH = " fresh "
_SECONDS_BETWEEN_SAVES = 0.5


def score_corpus(
    corpus: str | None = None,
    rubric: RubricFile | Sequence[RubricFile] | None = None,
    judge: str | Sequence[str] | None = None,
    *,
    fresh: bool = False,
    dry_run: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    batch: bool = False,
    engine: str | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> ScoringReport | CostReport:
    """Trial 1 on a captured corpus, by default the latest. Asking for the same again takes up the same run."""
    limits = RunSettings(budget, concurrency, confirm, on_progress, batch, engine)
    rubrics, judges = several(rubric), several(judge)
    if not all(isinstance(r, str | PathLike) for r in rubrics) or not all(isinstance(j, str) for j in judges):
        raise InputError("the gate must find them again: give the rubric as a file, and the judge by its spec or name")
    with Project(TableOptions.of(**reading)) as project:
        project.require(Action.VIEW if dry_run else Action.SCORE)
        capture = scorings.find_capture(project.ledger_if_any, corpus)
        ledger, files = project.ledger, [Path(file) for file in dict.fromkeys(rubrics)]
        contenders = chosen_contenders(project, load_corpus(ledger, capture.corpus), files, judges)
        if dry_run:
            plans = [plan for one in contenders for plan in whole_plans([_course(one, 1)], one.entry.series)]
            costs = estimate(plans, project.backends, None if fresh else ledger, batch)
            return project.with_account(CostReport(estimates=costs, notes=["The repeat costs as much again."]))
        job = digest(capture.corpus, [(c.arm.subject, c.entry.binding.fingerprint, c.entry.series) for c in contenders])
        with claimed(ledger, job):
            last = next(iter(scorings.newest(ledger, schema.scorings.c.job == job)), None)
            if last and not (fresh and (_FRESH not in last.entries[0].series or _complete(ledger, last.run))):
                contenders = [
                    _in_series(one, entry.series) for one, entry in zip(contenders, last.entries, strict=True)
                ]
                return _conduct(project, last, contenders, 1, limits)
            ending = _FRESH + secrets.token_hex(6) if fresh else ""
            contenders = [_in_series(one, one.entry.series + ending) for one in contenders]
            new = scorings.Scoring("", job, capture.corpus, now(), [one.entry for one in contenders])
            return _conduct(project, new, contenders, 1, limits)


def repeat(
    scoring_run: str | None = None,
    *,
    budget: float | None = None,
    concurrency: int | None = None,
    batch: bool = False,
    engine: str | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> ScoringReport:
    """Trial 2 of a scoring run, by default the latest. A retry, even a concurrent one, is the same run."""
    limits = RunSettings(budget, concurrency, confirm, on_progress, batch, engine)
    with Project() as project:
        project.require(Action.REPEAT)
        found = _find(project.ledger_if_any, scoring_run)
        with claimed(project.ledger, found.job):
            scoring = _find(project.ledger, found.run)  # Whoever held the job may have begun the repeat.
            if not _complete(project.ledger, scoring.run):
                again = scoring_command(project, scoring.corpus, scoring.entries[0].binding)
                raise InputError(f"run {scoring.run} is not complete. Finish it first: {again}")
            contenders = same_contenders(project, load_corpus(project.ledger, scoring.corpus), scoring.entries)
            return _conduct(project, scoring, contenders, 2, limits)


def _find(ledger: Ledger | None, name: str | None) -> scorings.Scoring:
    held, start = scorings.newest(ledger) if ledger else [], (name or "").strip().lower()
    if not held:
        raise InputError("no corpus has been scored here yet. Start with: trueup calibrate --corpus ID")
    found = [one for one in held if start and (one.run.startswith(start) or (one.repeat or "").startswith(start))]
    if name is not None and len(found) != 1:
        raise InputError(f"{'several scoring runs start with' if found else 'there is no scoring run'} {shown(name)}")
    return (found or held)[0]


def _complete(ledger: Ledger, run: str | None) -> bool:
    return run is not None and runs.find(ledger, run).status == "complete"


def _in_series(contender: Contender, series: str) -> Contender:
    return replace(contender, entry=contender.entry.model_copy(update={"series": series}))


def _course(contender: Contender, trial: int) -> Sample:
    course = Sample.of(contender.arm, trial, 0, every_case=True)
    course.reach = SampleProgress(len(course.rows) if trial == 2 else 0)
    return course


def _conduct(
    project: Project, scoring: scorings.Scoring, contenders: list[Contender], trial: int, limits: RunSettings
) -> ScoringReport:
    """A scoring with no run yet gets one."""
    ledger, courses = project.ledger, [(_course(one, trial), one) for one in contenders]
    limits.approve(project, lambda: [plan for c, one in courses for plan in whole_plans([c], one.entry.series)])
    for one in contenders:
        if one.bound.rubric:
            store_rubric(ledger, one.bound.rubric)
    own, other = (scoring.run, scoring.repeat) if trial == 1 else (scoring.repeat, scoring.run)
    tally = _Tally(ledger, [len(c.rows) * (c.trials >= trial) for c, _ in courses], limits.on_progress)
    kind = "scoring" if trial == 1 else "repeat"
    with Run(project, kind, scoring.job, replace(limits, on_progress=tally), corpus=scoring.corpus, resume=own) as run:
        if not scoring.run:
            scorings.add_scoring(ledger, scoring := replace(scoring, run=run.id))
        elif trial == 2:
            scorings.set_repeat(ledger, scoring.run, run.id)
            scoring = replace(scoring, repeat=run.id)
        frames = []
        for place, (course, one) in enumerate(courses):
            tally.turn_to(run.id, place)
            frames.append(_as_decisions(ask_everything(run.runner, [course], one.entry.series), one))
        tally.save()
        if other_is_in := _complete(ledger, other):
            stored = load_frame(ledger, runs.find(ledger, other or "").judgments or "")
            frames.append(stored.filter(pl.col("trial") != trial))
        judgments = pl.concat(frames).sort("trial", maintain_order=True)
        weighed = weigh(ScoringEvidence(project, scoring, judgments, not run.stopped, other_is_in), contenders)
        report = ScoringReport(
            corpus=scoring.corpus, scoring_run=scoring.run, results=[result for result, _ in weighed]
        )
        report.name = scorings.find_capture(ledger, scoring.corpus).name
        on_trial = [(one, *its) for one, its in zip(contenders, weighed, strict=True) if one.entry.on_trial]
        held = standings(project)
        report.pairs = [scored_pair(one.entry.binding, result, lacks, held) for one, result, lacks in on_trial]
        # Checks that pass without arming anything must not look like success.
        report.state = worst("unmeasured" if lacks and r.state == "pass" else r.state for _, r, lacks in on_trial)
        return run.finish(report, judgments)


def _as_decisions(judgments: pl.DataFrame, contender: Contender) -> pl.DataFrame:
    decisions = [contender.bound.decision(verdict) for verdict in judgments["verdict"]]
    return judgments.with_columns(pl.Series("verdict", decisions, judgment_table.SCHEMA["verdict"]))


class _Tally:
    """Keeps each contender's progress in the ledger, where other processes can read it."""

    def __init__(self, ledger: Ledger, totals: list[int], passed_on: Callable[[Progress], None] | None) -> None:
        self._ledger, self._totals, self._passed_on = ledger, totals, passed_on
        self._done = [0] * len(totals)
        self._run, self._place, self._saved_at = "", 0, 0.0

    def __call__(self, progress: Progress) -> None:
        self._done[self._place] += 1
        if sum(self._done) == 1 or time.monotonic() > self._saved_at + _SECONDS_BETWEEN_SAVES:
            self.save()
        if self._passed_on:
            self._passed_on(replace(progress, total=sum(self._totals)))

    def turn_to(self, run: str, place: int) -> None:
        self._run, self._place = run, place
        self.save()

    def save(self) -> None:
        scorings.set_progress(self._ledger, self._run, list(zip(self._done, self._totals, strict=True)))
        self._saved_at = time.monotonic()
