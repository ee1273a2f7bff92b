"""Mutation testing for a judge: plants flaws in good work, and reports those that go unnoticed."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from trueup.domain.case import SHOWN, Case
from trueup.domain.digest import digest_bytes
from trueup.domain.errors import InputError, listed, shown, suggestion
from trueup.domain.exchange import FIRST_DRAW, Plan, Progress
from trueup.domain.names import slug
from trueup.domain.role import NEGATIVE_CONTROL, PLANTED, is_holdout, role_of
from trueup.features.probe.cosmetic_changes import COSMETIC_CHANGES
from trueup.features.probe.flaws import FLAWS
from trueup.features.probe.material import Material, material_of
from trueup.features.probe.mutant import Mutant
from trueup.features.probe.probing import Probing, flawed_twins
from trueup.features.probe.report import ProbeReport
from trueup.features.probe.writer import write_flaws
from trueup.judging.judge import Task
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import Run, RunSettings
from trueup.project.setups import Setup, line_up_setups
from trueup.project.writers import open_writer
from trueup.read.cases import read_cases
from trueup.read.export import require_writable, write_table
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import RubricSource
from trueup.read.table import TableSource

# Rare kinds are looked for among this many cases for each twin wanted.
_CASES_SEARCHED = 100
_OF_A_TWIN = ("id", "twin_of", "planted", "planted_by", "role", "known_issues", "group", "stage")


def probe(
    cases: TableSource,
    rubric: RubricSource | None = None,
    judge: JudgeSource | None = None,
    *,
    writer: JudgeSource | None = None,
    kinds: Sequence[str] = (),
    per_kind: int = 20,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
    fresh: bool = False,
    budget: float | None = None,
    concurrency: int | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> ProbeReport:
    """Every case counts as good unless its label, role or known issues say otherwise. `out` saves the twins."""
    limits, (flaws, dressings) = RunSettings(budget, concurrency, confirm, on_progress), _chosen(several(kinds))
    if per_kind < 1:
        raise InputError("--per-kind must be 1 or more")
    if out is not None:
        require_writable(Path(out), replaces="twin_of", sparing=cases)
    with Project(TableOptions.of(**reading)) as project:
        table = read_cases(cases, project.options).cases
        arm = _only(line_up_setups(project, table, several(rubric), several(judge)).arms)
        good = _good_work(arm, seed, per_kind * _CASES_SEARCHED, table.source)
        author = open_writer(project, writer) if writer else None
        twins = flawed_twins(good, flaws, per_kind, seed, {})
        if not (twins or author):
            raise InputError(
                f"{table.source}: no case can take a flaw of the kind {listed(flaws)} that the judge could see"
            )

        def writing() -> list[Plan[Any]]:
            return [write_flaws(author, its, flaws) for its in good[:per_kind]] if author else []

        def sample() -> list[Plan[Any]]:
            judged = [*{twin.base.id: twin.base for twin in twins}.values(), *(twin.case for twin in twins)]
            return [*writing(), *(arm.judge.plan(_task(arm, case)) for case in judged)]

        later = min(per_kind, len(good)) * (len(dressings) + 1)
        limits.approve(project, sample, times=1 + later / max(len(twins), 1))
        asked = [arm.corpus.id, arm.judge.fingerprint, arm.rubric and arm.rubric.version, flaws, dressings, seed]
        with Run(project, "probe", [*asked, per_kind, author and author.fingerprint], limits, fresh=fresh) as run:
            if author:
                written = {its.case.id: new or {} for its, new in zip(good, run.runner.run(writing()), strict=False)}
                twins = flawed_twins(good, flaws, per_kind, seed, written)
            probing = Probing(arm, run, project.settings.bars["detection"])
            probing.try_flaws(twins)
            twins += probing.try_dressings(dressings, per_kind, seed)
            report = probing.report()
            report.twins, report.not_planted = len(twins), [kind for kind in flaws if kind not in report.flaws]
            if author:
                own = sum(twin.change.by == author.name for twin in twins)
                report.notes.append(f"{author.name} wrote {own} of the flaws, and rules planted the rest.")
            if out is not None and twins and not run.stopped:
                write_table(_as_cases(twins, arm), Path(out))
                report.out = str(out)
            return run.finish(report)


def _chosen(kinds: Sequence[str]) -> tuple[list[str], list[str]]:
    """Dressings are tried on flawed work, so they need flaws too."""
    known, named = [*FLAWS, *COSMETIC_CHANGES], {slug(kind) for kind in kinds}
    for kind in named.difference(known):
        raise InputError(f"there is no kind {shown(kind)}.{suggestion(kind, known)} The kinds: {listed(known, 20)}")
    flaws = [kind for kind in FLAWS if kind in named] or list(FLAWS)
    return flaws, [kind for kind in COSMETIC_CHANGES if kind in named or not named]


def _only(arms: Sequence[Setup]) -> Setup:
    if len(arms) > 1:
        raise InputError("probe takes one judge, one rubric and one stage. Choose a stage with --where stage=NAME.")
    (arm,) = arms
    if arm.judge.case_ids is not None:
        raise InputError(f"{arm.judge.name} holds recorded verdicts, and twins need a live judge")
    if arm.scale.kind == "pairwise":
        raise InputError("probe plants flaws in single outputs, not in pairs")
    if not (arm.scale.can_fail or arm.scale.kind == "ordinal"):
        raise InputError("probe must know which answers are good: give the rubric `passing` classes")
    return arm


def _task(arm: Setup, case: Case) -> Task:
    return Task(case, arm.rubric, arm.scale, FIRST_DRAW)


def _good_work(arm: Setup, seed: int, most: int, source: str) -> list[Material]:
    """In a seeded order that adding cases does not disturb."""
    ids = arm.corpus.frame["id"].to_list()
    truths = zip(*map(arm.corpus.column, ("label", "role", "known_issues")), strict=True)
    rows = [row for row, truth in enumerate(truths) if _is_good(arm, *truth)]
    rows.sort(key=lambda row: digest_bytes(f"{seed} {ids[row]}".encode()))
    good = [its for case in arm.corpus.cases(rows[:most]) if (its := material_of(arm.judge, _task(arm, case)))]
    if not good:
        cause = (
            "has text that the judge is shown as its output"
            if rows
            else "is good: all are flawed, labelled fail or held out"
        )
        raise InputError(f"{source}: no case {cause}")
    return good


def _is_good(arm: Setup, label: str | None, role: str | None, known_issues: str | None) -> bool:
    failed = label is not None and arm.scale.can_fail and not arm.scale.passes(label)
    flawed = failed or role_of(role) in (PLANTED, NEGATIVE_CONTROL) or slug(known_issues or "")
    return not flawed and not is_holdout(role)  # A survivor shows its text, and the rubric is then edited to suit.


def _as_cases(twins: Sequence[Mutant], arm: Setup) -> pl.DataFrame:
    """With no label or note of the case that a twin came from, since those are no longer true of it."""
    kept = dict.fromkeys((*_OF_A_TWIN, *SHOWN, *(arm.rubric.named_columns if arm.rubric else ())))
    # Work that was given as files is now the text in `output`.
    columns = {name: [twin.case.text(name) for twin in twins] for name in kept if name != "files"}
    return pl.DataFrame([pl.Series(name, cells, pl.String) for name, cells in columns.items() if any(cells)])
