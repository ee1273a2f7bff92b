"""The judges and rubrics of a scoring run, each with the cases that may count toward arming it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from trueup.domain.arming import ScoringEntry
from trueup.domain.case import SHOWN
from trueup.domain.corpus import Corpus
from trueup.domain.errors import InputError, listed, shown
from trueup.domain.role import role_of
from trueup.features.gate.bindings import OpenBinding, bind, configured_rubric, reopen, scoring_command
from trueup.ledger import armings
from trueup.ledger.frames import load_corpus
from trueup.project.leakage import Exposure, cases_also_in
from trueup.project.project import Project
from trueup.project.setups import Setup
from trueup.read.cases import require_work
from trueup.read.cells import ROW
from trueup.read.fitting import columns_of
from trueup.read.leaks import stored_secrets
from trueup.read.rubric import read_rubric
from trueup.read.slots import Columns
from trueup.read.table import Table


@dataclass(frozen=True, eq=False)
class Contender:
    entry: ScoringEntry
    bound: OpenBinding
    arm: Setup
    notes: list[str]
    distinct: int
    """How many of its cases are left when copies of one piece of work count once."""


def chosen_contenders(
    project: Project, corpus: Corpus, rubrics: Sequence[Path], judges: Sequence[str]
) -> list[Contender]:
    """For each stage, those that are given, else those of `trueup.toml`."""
    found, exposure = [], Exposure(project.ledger, corpus)
    for stage, cases in corpus.by_stage().items():
        assert stage is not None
        # Replies from before a disarming cannot speak for the judge as it is now.
        ends = [change.time for change in armings.history(project.ledger, stage) if change.event == "disarmed"]
        series = f"after {ends[-1]}" if ends else ""
        files: list[Path | None] = [*rubrics] or [configured_rubric(project, stage)]
        for place, judge in enumerate(project.judges(judges, stage)):
            for file in files:
                bound = bind(project, stage, file, judge, _columns(cases, stage, file), Path.cwd() if judges else None)
                entry = ScoringEntry(binding=bound.binding, series=series, on_trial=place == 0)
                found.append(_contender(project, entry, bound, cases, exposure))
    if len({one.arm.subject for one in found}) < len(found):
        raise InputError("two rubrics have the same name. Score one version at a time.")
    project.options.require_applied()
    return found


def same_contenders(project: Project, corpus: Corpus, entries: Sequence[ScoringEntry]) -> list[Contender]:
    """Those of an earlier run, which must not have changed since."""
    found, stages, exposure = [], corpus.by_stage(), Exposure(project.ledger, corpus)
    for entry in entries:
        bound = reopen(project, entry.binding)
        if change := entry.binding.change_to(bound.binding):
            raise InputError(
                f"since the scoring run, {change} for the stage {entry.binding.stage!r}. "
                f"Score again: {scoring_command(project, corpus.id, entry.binding)}"
            )
        bound = OpenBinding(entry.binding, bound.judge, bound.rubric)
        found.append(_contender(project, entry, bound, stages[entry.binding.stage], exposure, repeating=True))
        project.options.found.rubrics |= {bound.rubric.name: bound.rubric} if bound.rubric else {}
    return found


def _as_table(cases: Corpus, stage: str) -> Table:
    return Table(cases.frame.with_row_index(ROW, 1), f"the corpus's stage {stage!r}", "case")


def _columns(cases: Corpus, stage: str, rubric: Path | None) -> Columns:
    return columns_of(_as_table(cases, stage), by_entry=bool(rubric and read_rubric(rubric).by_entry))


def _contender(
    project: Project,
    entry: ScoringEntry,
    bound: OpenBinding,
    cases: Corpus,
    exposure: Exposure,
    repeating: bool = False,
) -> Contender:
    stage, rubric, judge = entry.binding.stage, bound.rubric, bound.judge
    cases, notes = _under_rubric(cases, entry), []
    if judge.case_ids is None:
        table = _as_table(cases, stage)
        # The scoring run has settled, for its repeat too, which keys are work.
        require_work(table if repeating else stored_secrets(table, project.options), rubric, bound.scale)
    elif judge.case_ids.isdisjoint(cases.frame["id"]):
        raise InputError(f"{judge.name}: no id matches a case, such as {shown(cases.frame['id'][0])}")
    barred = {"are planted or controls": pl.Series([role_of(role) is not None for role in cases.column("role")])}
    if rubric:
        seen = exposure.to(rubric, cases)
        examples = [example.output.strip() for example in rubric.examples]
        quoted = cases.column("output").str.strip_chars().is_in(examples).fill_null(False)
        quoted |= pl.Series([rubric.quotes(output or "") for output in cases.column("output")], dtype=pl.Boolean)
        barred["the rubric quotes as examples"] = quoted
        barred["this rubric was tuned on, or edited after their errors were shown"] = seen
    barred["once armed this judge, which then went wrong (--since captures newer work)"] = _outdated(
        project, entry, cases
    )
    kept = pl.repeat(True, len(cases), eager=True)
    for why, rows in barred.items():
        if rows.any():
            notes.append(f"Left out {rows.sum():,} cases that {why}.")
            kept &= ~rows
    cases, distinct = _with_copies_grouped(Corpus(cases.frame.filter(kept)), bound)
    if distinct < len(cases):
        notes.append(f"{len(cases) - distinct:,} cases are copies of others, and are not independent evidence.")
    return Contender(entry, bound, Setup(stage, cases, judge, rubric, bound.scale), notes, distinct)


def _with_copies_grouped(cases: Corpus, bound: OpenBinding) -> tuple[Corpus, int]:
    """Also gives the number of different cases. Work that was resubmitted, or exported twice, has several ids."""
    seen = {"id"} if bound.judge.case_ids else {*SHOWN, *(bound.rubric.named_columns if bound.rubric else ())}
    shown = cases.frame.select(name for name in cases.frame.columns if name in seen)
    if (distinct := shown.n_unique() if len(cases) else 0) == len(cases):
        return cases, distinct
    first_copy = pl.format("copies of {}", pl.col("id").first().over(shown.columns))
    group = pl.coalesce(cases.column("group"), first_copy)
    return Corpus(cases.frame.with_columns(group=group)), distinct


def _outdated(project: Project, entry: ScoringEntry, cases: Corpus) -> pl.Series:
    """Cases that vouched for this very judge before it drifted or failed no longer stand for the work that it gets."""
    ledger, binding = project.ledger, entry.binding
    belied = {change.arming for change in armings.history(ledger, binding.stage) if change.cause in ("drift", "failed")}
    own = [its for its in armings.records(ledger, binding.stage) if its.binding.fingerprint == binding.fingerprint]
    last_belied = max((arming.time for arming in own if arming.id in belied), default="")
    outdated = pl.repeat(False, len(cases), eager=True)
    for corpus in {arming.corpus for arming in own if arming.time <= last_belied}:
        outdated |= cases_also_in(cases, load_corpus(ledger, corpus))
    return outdated


def _under_rubric(cases: Corpus, entry: ScoringEntry) -> Corpus:
    """Where a stage's attempts were made under several rubrics, each answers only for its own."""
    named, own = cases.column("rubric"), entry.binding.rubric.casefold()
    if len(names := named.drop_nulls().unique(maintain_order=True)) < 2:
        return cases
    if own not in names:
        raise InputError(
            f"the attempts of the stage {entry.binding.stage!r} were made under the rubrics {listed(names)}, "
            f"and none under {own!r}. Give their files with --rubric."
        )
    return Corpus(cases.frame.filter(named.fill_null(own) == own))
