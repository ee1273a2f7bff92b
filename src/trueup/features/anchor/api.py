"""Records anchors, and verifies them from their own files."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from trueup.domain.anchor import AnchorEntry, AnchorReading, Cap, HeldAnchor
from trueup.domain.criterion import TOP
from trueup.domain.errors import InputError
from trueup.domain.exchange import Draw, Plan, Progress, total_usd
from trueup.domain.judgment import CAUSES, Judgment
from trueup.domain.report import Spend, worst
from trueup.domain.rubric import Rubric
from trueup.domain.scale import PASS, Scale
from trueup.features.anchor.report import AnchorReport, AnchorResult, Rederived
from trueup.features.anchor.subjects import AnchorSubject, chosen_cases, read_entries, subject_of
from trueup.features.anchor.writing import add_reading
from trueup.judging.judge import Task
from trueup.project.project import JudgeSource, Project, several
from trueup.project.run import Run, RunSettings
from trueup.project.setups import line_up_setups
from trueup.read.anchors import FOLDER, parse_anchor, read_anchors
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.rubric import RubricSource
from trueup.read.slots import with_constants
from trueup.read.text import read_text


def record_anchors(
    artifact: str | PathLike[str],
    rubric: RubricSource | None = None,
    judge: JudgeSource | None = None,
    *,
    ids: Sequence[str] = (),
    role: str | None = None,
    entries: str | PathLike[str] | None = None,
    copy: bool = False,
    fresh: bool = False,
    budget: float | None = None,
    confirm: Callable[[str], bool] | None = None,
    on_progress: Callable[[Progress], None] | None = None,
    **reading: Unpack[ReadOptions],
) -> AnchorReport:
    """Add a reading to the anchor of each control in a table of cases, of each of `ids`, or of one whole file.

    The reading is the judge's, or else the table `entries`. The artifact's text is written only with `copy`.
    """
    source, limits = Path(artifact), RunSettings(budget, None, confirm, on_progress)
    if entries is not None and judge:
        raise InputError("give a judge or --entries, not both")
    with Project(TableOptions.of(**reading)) as project:
        root, options = project.settings.root, project.options
        cases, whole = chosen_cases(source, options, root, several(ids), role, as_text=copy or entries is None)
        if entries is not None:
            if cases.frame.height > 1:
                raise InputError("--entries describes one artifact: name it with --id")
            paper = next((with_constants(its, options) for its in project.rubrics(several(rubric))), None)
            options.require_applied()
            subject = subject_of(cases.frame.row(0, named=True), source, whole, paper, root, options)
            _add(subject, with_score(read_entries(Path(entries))), None, paper.version if paper else None, copy)
            return project.with_account(_report(read_anchors([subject.path])))

        arms = line_up_setups(project, cases, several(rubric), several(judge)).arms
        if not (arms[0].scale.can_fail or arms[0].scale.kind == "ordinal"):
            raise InputError("an anchor needs a rubric that scores work, or passes and fails it")
        asked = [(arm, case) for arm in arms for case in arm.corpus.cases()]
        subjects = [subject_of(case.fields, source, whole, arm.rubric, root, options) for arm, case in asked]

        def plans(series: str) -> list[Plan[Judgment]]:
            return [arm.judge.plan(Task(case, arm.rubric, arm.scale, Draw(1, series))) for arm, case in asked]

        limits.approve(project, lambda: plans("unasked" if fresh else ""))
        with Run(project, "anchors", [subject.hash for subject in subjects], limits, fresh=fresh) as run:
            recorded, notes = [], []
            for (arm, case), subject, said in zip(asked, subjects, run.runner.run(plans(run.series)), strict=True):
                if said and said.cause:
                    notes.append(f"{case.id} was not recorded: {CAUSES[said.cause]}.")
                elif said:
                    measured = reading_of(said, arm.rubric, arm.scale, quoting=copy)
                    _add(subject, measured, arm.judge.name, arm.rubric.version if arm.rubric else None, copy)
                    recorded.append(subject.path)
            return run.finish(_report(read_anchors(recorded), notes))


def verify_anchors(
    paths: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
    rubric: RubricSource | None = None,
    judge: JudgeSource | None = None,
    *,
    budget: float | None = None,
    confirm: Callable[[str], bool] | None = None,
) -> AnchorReport:
    """Work out each reading again from its file. With `judge`, an artifact that changed gains a new reading."""
    with Project() as project:
        places = [Path(path) for path in several(paths)] or [project.settings.root / FOLDER]
        held = read_anchors(places) if paths or places[0].is_dir() else []
        paper = next(iter(project.rubrics(several(rubric))), None) if judge else None
    if not held:
        raise InputError(f"{_near(places[0])}: there is no anchor here. Make one with `trueup anchor record`.")
    if not judge:
        return _report(held)
    spend, notes, stopped = Spend(), [], None
    for its in held:
        anchor, found = its.anchor, its.anchor.artifact
        if its.live != "changed" or not found or stopped:
            continue
        if anchor.rubric != (paper.name if paper else None):
            notes.append(f"{anchor.anchor} was not measured again: that takes --rubric {anchor.rubric}.")
            continue
        # An anchor may come from anyone's commit, so it cannot have any file at all sent to a judge.
        if not (file := its.path.parent / found.file).resolve().is_relative_to(project.settings.root.resolve()):
            notes.append(f"{anchor.anchor} was not measured again: it is outside the project. Use `anchor record`.")
            continue
        again = record_anchors(
            file,
            paper,
            judge,
            ids=several(found.case),
            budget=None if budget is None else max(0.0, budget - (spend.usd or 0)),
            columns=found.map,
            where=found.where,
            hide=found.hide,
            show=found.show,
            confirm=confirm,
        )
        usd = total_usd([spend.usd, again.spend.usd])
        spend = Spend(calls=spend.calls + again.spend.calls, usd=usd, reused=spend.reused + again.spend.reused)
        notes, stopped = notes + again.notes, again.stopped
    return _report(read_anchors(places), notes).model_copy(update={"spend": spend, "stopped": stopped})


def _add(subject: AnchorSubject, reading: AnchorReading, judge: str | None, version: str | None, copy: bool) -> None:
    """Recording the same thing twice changes nothing."""
    told = {"judge": judge, "rubric_version": version, "artifact_hash": subject.hash}
    reading = reading.model_copy(update=told | {"frozen_copy": subject.copy if copy else None})
    # Another run may have added to the file while the judge was asked.
    anchor = (subject.path.exists() and parse_anchor(read_text(subject.path), subject.path)) or subject.anchor
    if not anchor.readings or not _repeats(reading, anchor.readings[-1]):
        add_reading(subject.path, anchor, reading.model_copy(update={"measured_on": date.today().isoformat()}))


def _repeats(new: AnchorReading, last: AnchorReading) -> bool:
    # Without a copy, a new reading says less than one that has it.
    extras: dict[str, Any] = {} if new.frozen_copy else {"frozen_copy": True, "entries": {"__all__": {"evidence"}}}
    ignored = {"measured_on": True, **(extras if last.frozen_copy else {})}
    return last.day is not None and new.model_dump(exclude=ignored) == last.model_dump(exclude=ignored)


def _report(held: Sequence[HeldAnchor], gaps: Sequence[str] = ()) -> AnchorReport:
    results = [_result(its) for its in held]
    states = [result.state for result in results]
    return AnchorReport(state=worst([*states, "unmeasured"] if gaps else states), anchors=results, notes=list(gaps))


def _result(held: HeldAnchor) -> AnchorResult:
    faults = [fault.message for fault in held.anchor.faults()]
    readings = [
        Rederived(
            **its.model_dump(include=set(Rederived.model_fields)),
            derived=its.derived,
            numerator=its.numerator,
            denominator=its.denominator,
            frozen=bool(its.frozen_copy),
        )
        for its in held.anchor.readings
    ]
    return AnchorResult(
        name=held.anchor.anchor,
        file=_near(held.path),
        role=held.anchor.role,
        state="fail" if faults else "unmeasured" if held.live == "changed" else "pass",
        artifact=held.live,
        readings=readings,
        faults=faults,
    )


def _near(path: Path) -> str:
    return Path(os.path.relpath(path)).as_posix()


def reading_of(judgment: Judgment, rubric: Rubric | None, scale: Scale, *, quoting: bool) -> AnchorReading:
    """A judge's own words may quote the work, so they are kept only when `quoting`."""
    detail = judgment.detail or {}
    criteria = detail.get("criteria") or {}

    def evidence(name: str) -> tuple[str, ...]:
        found = [f for f in detail.get("findings", ()) if f.get("criterion") == name and f.get("supported", True)]
        unscored = ["not scored"] if criteria[name]["score"] is None else []
        return (*unscored, *(_finding(finding, quoting) for finding in found))

    if rubric and rubric.scored and judgment.score is not None and criteria:
        weights = {c.name: c.weight or 1 for c in rubric.criteria if c.name in rubric.weights}
        entries = [
            AnchorEntry(
                name=name, score=its["score"] or 0, out_of=TOP, weight=weights.get(name, 0), evidence=evidence(name)
            )
            for name, its in criteria.items()
        ]
        caps = [
            Cap(at=guard.cap, why=guard.describe())
            for guard in rubric.guards
            if guard.describe() in detail.get("caps", ())
        ]
        return AnchorReading(
            verdict=judgment.tier, score=judgment.score, out_of=TOP, entries=tuple(entries), caps=tuple(caps)
        )

    entries = [
        AnchorEntry(name=name, score=its["verdict"] == PASS, evidence=evidence(name)) for name, its in criteria.items()
    ]
    reason = (judgment.reason,) if quoting and judgment.reason else ()
    if scale.kind == "ordinal":
        low, high = scale.bounds or (0, TOP)
        share = (float(str(judgment.verdict)) - low) / (high - low)
        entries = [AnchorEntry(name=f"the score's place from {low:g} to {high:g}", score=share, evidence=reason)]
    elif not (rubric and rubric.asked and entries):
        entries.append(AnchorEntry(name="passes", score=scale.passes(str(judgment.verdict)), evidence=reason))
    return with_score(AnchorReading(verdict=judgment.verdict, entries=tuple(entries)))


def with_score(reading: AnchorReading) -> AnchorReading:
    return reading.model_copy(update={"score": None if reading.derived is None else round(reading.derived, 4)})


def _finding(finding: Mapping[str, Any], quoting: bool) -> str:
    place = f" in entry {finding['entry']}" if "entry" in finding else ""
    words = [finding.get("message"), finding.get("quote") and f'"{finding["quote"]}"'] if quoting else []
    return ": ".join(filter(None, (f"[{finding['severity']}] {finding.get('error') or 'finding'}{place}", *words)))
