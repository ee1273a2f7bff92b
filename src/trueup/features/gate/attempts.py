"""Records attempts and their outcomes: the ground truth that corpora are captured from."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Unpack

from trueup.domain.access import Action
from trueup.domain.arming import ArmingEvent
from trueup.domain.case import SHOWN
from trueup.domain.errors import shown
from trueup.features.gate.attempt_files import AttemptFile, read_attempts
from trueup.features.gate.audit import drawn_for_audit, label_of
from trueup.features.gate.report import AttemptsReport
from trueup.features.gate.standing import certified
from trueup.ledger import armings, attempts
from trueup.ledger.database import now
from trueup.project.project import Project
from trueup.read.options import ReadOptions, TableOptions
from trueup.read.table import TableSource

_AGENTS_OUTCOMES = "An agent's outcomes are not ground truth: these count once a person imports or settles them."


def import_attempts(
    source: TableSource,
    *,
    labels: TableSource | None = None,
    stage: str | None = None,
    author: str | None = None,
    **reading: Unpack[ReadOptions],
) -> AttemptsReport:
    """Importing again changes nothing, except that a new outcome settles a known attempt."""
    with Project(TableOptions.of(labels=labels, **reading)) as project:
        project.require(Action.SUBMIT)
        return project.with_account(_record(project, read_attempts(source, project.options, stage, author)))


def receive_attempts(rows: list[dict[str, Any]]) -> AttemptsReport:
    """For rows that come from another machine, and so may name no file on this one."""
    with Project() as project:
        project.require(Action.SUBMIT)
        return _record(project, read_attempts(rows, _text_is_work(rows), trusted=False))


def record_attempt(
    output: str,
    *,
    stage: str | None = None,
    outcome: str | None = None,
    id: str | None = None,
    time: str | datetime | None = None,
    **fields: Any,
) -> AttemptsReport:
    """One attempt, made now unless `time` says otherwise. `fields` are its other columns, such as `author`."""
    with Project() as project:
        project.require(Action.SUBMIT)
        row = fields | {"id": id, "output": output, "stage": stage, "outcome": outcome, "time": time or now()}
        read = read_attempts([row], _text_is_work([row]))
        return _record(project, read).model_copy(update={"id": read.rows[0].id})


def settle(attempt: str, outcome: str) -> AttemptsReport:
    """Record that an attempt was `accepted` or `reworked`."""
    with Project() as project:
        actor, label = project.require(Action.LABEL), label_of(outcome)
        known = attempts.find(project.ledger_if_any, attempt)
        with project.ledger.writing() as connection:
            attempts.settle(connection, [(known.id, label)], "settle", actor)
    report = AttemptsReport(id=known.id, settled=1)
    if known.arming:
        report.notes.append("An armed gate decided it, so this outcome enters no corpus. Only audits do.")
    return report


def _text_is_work(rows: list[dict[str, Any]]) -> TableOptions:
    """What a program hands over as text is the work as it was made, whatever keys its JSON has."""
    given = {name for row in rows for name in SHOWN if isinstance(row.get(name), str)}
    objects = {name for row in rows for name in SHOWN if isinstance(row.get(name), dict | list)}
    return TableOptions.of(show=sorted(given - objects - {"files"}))


def _record(project: Project, read: AttemptFile) -> AttemptsReport:
    actor, ids, arming_at = project.actor, [row.id for row in read.rows], _timeline(project)
    rates = {arming.id: arming.audit for arming in (*armings.records(project.ledger), *certified(project))}
    usual = project.settings.audit
    given = [
        attempts.Attempt(r.id, r.stage, r.time or now(), r.fields, actor.name, r.rubric, r.fields.get("author"))
        for r in read.rows
    ]
    contents = [attempt.content for attempt in given]
    with project.ledger.writing() as connection:
        held, gated = attempts.identities(connection, ids), attempts.gated_contents(connection, contents)
        new = []
        for row, attempt in zip(read.rows, given, strict=True):
            identity = row.stage, attempt.content
            if row.id not in held and not read.has_work:
                lack = "the table holds no work (name its column with --map output=COLUMN)"
                raise read.table.fault(row.row, f"there is no attempt {shown(row.id)}, and {lack}")
            if read.has_work and held.get(row.id, identity) != identity:
                raise read.table.fault(row.row, f"the id {shown(row.id)} belongs to other work, or to another stage")
            if row.id not in held:
                arming = gated.get(identity) or arming_at(row.stage, attempt.time)
                new.append(drawn_for_audit(attempt, arming, rates.get(arming, usual), usual) if arming else attempt)
        # An outcome is taken from files once, so that an old export cannot undo a later correction.
        said = attempts.imported_labels(connection, list(held), actor.is_person)
        labels = [(row.id, row.label) for row in read.rows if row.label and (row.id, row.label) not in said]
        attempts.add(connection, new)
        attempts.settle(connection, labels, "import", actor)
    changed = {attempt.id for attempt in new} | {attempt for attempt, _ in labels}
    report = AttemptsReport(added=len(new), settled=len(labels), unchanged=len(ids) - len(changed), notes=read.notes)
    if labels and not actor.is_person:
        report.notes.append(_AGENTS_OUTCOMES)
    if under_gate := sum(attempt.arming is not None for attempt in new):
        report.notes.append(
            f"{under_gate:,} were made while their stage was armed (one with no time counts as made now), "
            "so they enter corpora only through the audit."
        )
    return report


def _timeline(project: Project) -> Callable[[str, str], str | None]:
    """From a stage and a time to the arming that was in force, if any."""
    changes = armings.history(project.ledger) + [
        ArmingEvent(stage=a.binding.stage, rubric=a.binding.rubric, time=a.time, event="armed", arming=a.id)
        for a in certified(project)
    ]
    by_stage: dict[str, list[ArmingEvent]] = {}
    for change in sorted(changes, key=lambda change: change.time):
        by_stage.setdefault(change.stage, []).append(change)

    def arming_at(stage: str, time: str) -> str | None:
        last = {change.rubric: change for change in by_stage.get(stage, ()) if change.time <= time}
        return next((change.arming for change in last.values() if change.event in ("armed", "restored")), None)

    return arming_at
