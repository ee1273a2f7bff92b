"""Judges one piece of work. An armed judge can send it back; any other only advises."""

import secrets
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from trueup.domain.access import Action
from trueup.domain.arming import DEFAULT_STAGE, stage_key
from trueup.domain.case import HIDDEN, Case
from trueup.domain.errors import InputError, listed, suggestion
from trueup.domain.exchange import Draw
from trueup.domain.judgment import CAUSES, Judgment
from trueup.domain.names import column_name
from trueup.domain.scale import FAIL
from trueup.domain.usual_names import SLOT_MEANINGS
from trueup.features.gate.audit import drawn_for_audit
from trueup.features.gate.bindings import OpenBinding, bind, configured_judge, configured_rubric, reopen
from trueup.features.gate.report import GateReport
from trueup.features.gate.standing import Standing, standings
from trueup.judging.code_criteria import required_checks
from trueup.judging.judge import Task
from trueup.ledger import armings, attempts, scorings
from trueup.ledger.database import Ledger, now
from trueup.project.project import Project
from trueup.project.run import Run, RunSettings
from trueup.read.certificate import CERTIFICATE_FILE
from trueup.read.options import Constants, TableOptions
from trueup.read.rubric import read_rubric
from trueup.read.slots import Columns
from trueup.read.work import read_work

Name = str | PathLike[str]

_NEVER_ARMED = "this stage and rubric have not been armed (see: trueup status)"


def gate(
    work: str | None = None,
    *,
    stage: str | None = None,
    files: Name | Sequence[Name] = (),
    input: str | None = None,
    context: str | None = None,
    author: str | None = None,
    task: str | None = None,
    fields: Mapping[str, str] | None = None,
    rubric: Name | None = None,
    judge: str | None = None,
    constants: Constants | None = None,
    budget: float | None = None,
) -> GateReport:
    """`work` is the text itself, and `files` names files, folders or git ranges. `report.passed` lets the work go on.

    `fields` holds further columns that the rubric names, and `task` ties together the attempts at one job.
    """
    limits, stage = RunSettings(budget), stage_key(stage)
    names = [fspath(name) for name in ([files] if isinstance(files, str | PathLike) else files)]
    with Project(TableOptions.of(constants=constants)) as project:
        actor, root = project.require(Action.SUBMIT), project.settings.root
        if project.ledger_if_any is None and not (root / CERTIFICATE_FILE).exists():
            raise InputError(
                f"there is neither a ledger nor a {CERTIFICATE_FILE} in {root}, so the gate cannot tell whether it "
                "is armed. Commit the certificate, set TRUEUP_DB, or start a ledger with: trueup attempts import FILE"
            )
        bound, standing = _in_charge(project, stage, None if rubric is None else Path(rubric), judge, fields or {})
        read = read_work(names, [Path.cwd()], root) if names else None
        output = "\n\n".join(part for part in (work, read and read.text) if part)
        given = {
            "input": input,
            "context": context,
            "author": author and author.strip(),
            "task": task,
            "output": output,
        }
        shown = _checked(bound, {**(fields or {}), **{name: text for name, text in given.items() if text}})
        content, ledger = attempts.content_of(shown), project.ledger
        recorded_as = [
            its for its in (task, *(Path(name).stem for name in names)) if its in (bound.judge.case_ids or ())
        ]
        case = Case(next(filter(None, recorded_as), content), shown | {"stage": stage})
        arming = standing.arming if standing and standing.armed else None
        report = GateReport(
            attempt=secrets.token_hex(6),
            stage=stage,
            rubric=bound.binding.rubric,
            judge=bound.judge.name,
            armed=arming is not None,
            unarmed_because=standing.reason if standing else _NEVER_ARMED,
            skipped=read.skipped if read else {},
        )
        if standing and not standing.final:
            armings.note_lapse(ledger, standing.arming, standing.reason)
        with Run(project, report.kind, content, limits) as run:
            if not (judgment := _required(report, bound, case)):
                runner = run.runner  # Once it is this submission's turn, all earlier ones are in the ledger.
                # The same work gets the same verdict, so that submitting it again and again is no way through.
                trial = 1 + attempts.unanswered_tries(ledger, stage, content)
                draw = Draw(trial, f"gate {arming.id if arming else ''}")
                (judgment,) = runner.run([bound.judge.plan(Task(case, bound.rubric, bound.scale, draw))])
            if arming and judgment and (why := arming.other_model(judgment.model)):
                armings.disarm(ledger, arming, "model", why)
                arming, report.armed, report.unarmed_because = None, False, why
            _decide(report, bound, judgment, run.stopped)
            rubric_name = bound.binding.rubric.casefold()
            attempt = attempts.Attempt(
                report.attempt,
                stage,
                now(),
                shown,
                actor.name,
                rubric_name,
                shown.get("author"),
                run.id,
                report.decision,
            )
            if arming:
                attempt = drawn_for_audit(attempt, arming.id, arming.audit, project.settings.audit)
            with ledger.writing() as connection:
                attempts.add(connection, [attempt])
            project.options.found.rubrics.clear()  # The gate reads no table, and must stay quick.
            run.finish(report)
        if not report.armed:
            report.stopped = None  # Advice that did not come holds nothing up.
        return report


def _in_charge(
    project: Project, stage: str, rubric: Path | None, judge: str | None, fields: Mapping[str, str]
) -> tuple[OpenBinding, Standing | None]:
    """The stage's judge and rubric: those given, else those of `trueup.toml`, else those last armed or scored."""
    held, ledger = standings(project, stage), project.ledger_if_any
    configured = configured_rubric(project, stage)
    if rubric and not configured:
        name = read_rubric(rubric).name
        held = [standing for standing in held if standing.arming.binding.rubric == name]
    armed = [standing for standing in held if standing.armed]
    if len({standing.arming.binding.fingerprint for standing in armed}) > 1:
        names = listed(standing.arming.binding.rubric for standing in armed)
        raise InputError(f"the stage {stage!r} is armed with several rubrics ({names}): choose one with --rubric")
    standing = max(armed or held, key=lambda standing: standing.arming.time, default=None)
    if standing and standing.bound and not (rubric or judge or project.options.constants):
        return standing.bound, standing
    entries = [] if standing or not ledger else [entry for one in scorings.newest(ledger) for entry in one.entries]
    scored = (entry.binding for entry in entries if entry.binding.stage == stage and entry.on_trial)
    if binding := standing.arming.binding if standing else next(scored, None):
        bound = reopen(
            project, binding, rubric or configured, judge or configured_judge(project, stage), project.options.constants
        )
    else:
        if not (rubric or judge):
            _require_known(project, stage, ledger)
        chosen = project.judges([judge] if judge else (), stage)[0]
        bound = bind(project, stage, rubric or configured, chosen, _offered(fields, rubric or configured))
    for name in project.options.constants.keys() - (bound.rubric.constants if bound.rubric else {}).keys():
        raise InputError(f"--set: no rubric has a slot {name!r}")
    if standing and standing.armed and standing.arming.binding.change_to(bound.binding):
        raise InputError(
            f"the stage {stage!r} is armed with another rubric or judge: leave out --rubric, --set and --judge"
        )
    return bound, standing


def _offered(fields: Mapping[str, str], rubric: Path | None) -> Columns:
    """With no corpus to go by, a slot is one of the gate's own parts, or else a field of its name."""
    slots = [slot.name for slot in read_rubric(rubric).slots] if rubric else []
    own = [name for name in slots if name not in SLOT_MEANINGS and name.isidentifier()]
    return Columns("the work", ["input", "context", "references", "output", *own, *map(column_name, fields)])


def _require_known(project: Project, stage: str, ledger: Ledger | None) -> None:
    """A misspelt stage would be an unarmed one, and let everything through."""
    armed = {standing.arming.binding.stage for standing in standings(project)}
    known = sorted({*map(stage_key, project.settings.stages), *armed, *(attempts.stages(ledger) if ledger else ())})
    if stage == DEFAULT_STAGE and armed:
        raise InputError(f"say which stage this work is for, with --stage: {listed(known)}")
    if stage not in known and (known or stage != DEFAULT_STAGE):
        raise InputError(
            f"there is no stage {stage!r}.{suggestion(stage, known)} "
            f"Choose one with --stage, or add [stages.{stage}] to trueup.toml."
        )


def _checked(bound: OpenBinding, given: Mapping[str, str]) -> dict[str, str]:
    fields = {name.strip().casefold(): text.encode(errors="replace").decode() for name, text in given.items()}
    for name, (column, *steps) in bound.rubric.places.items() if bound.rubric else ():
        if name in fields and column not in fields and not steps:
            fields[column] = fields.pop(name)  # A field may have the name that the rubric has for it.
    if not (fields.get("output") or fields.get("messages") or "").strip():
        raise InputError("the work is empty: give a file, a folder or a git range, or send it to standard input")
    if hidden := sorted(HIDDEN.intersection(fields)):
        raise InputError(f"work cannot be submitted with the field {hidden[0]!r}")
    from_chat = ("input", "output") if "messages" in fields else ()
    for name in bound.rubric.required_columns if bound.rubric else ():
        if name not in fields and name not in from_chat:
            option = f"--{name}" if name in ("input", "context") else f"--field {name}=TEXT"
            raise InputError(f"the rubric reads {name!r}: give it with {option}")
    return fields


def _required(report: GateReport, bound: OpenBinding, case: Case) -> Judgment | None:
    """The judgment of the required checks where they settle the matter, so that no call is paid for."""
    checked = required_checks(bound.rubric, case) if bound.rubric else None
    if checked is None or not (checked.cause or checked.verdict == FAIL):
        return None
    report.stopped_by_checks = True
    return checked


def _decide(report: GateReport, bound: OpenBinding, judgment: Judgment | None, stopped: str | None) -> None:
    if judgment is None:
        report.no_verdict = stopped
    elif judgment.cause:
        report.no_verdict = ": ".join(filter(None, (CAUSES[judgment.cause], judgment.reason)))
    else:
        report.verdict, report.decision = judgment.tier or judgment.verdict, bound.decision(judgment.verdict)
        report.score, report.reason = (
            judgment.score,
            judgment.reason and judgment.reason.encode(errors="replace").decode(),
        )
    report.sent_back = report.decision == FAIL and (report.armed or report.stopped_by_checks)
    report.state = "fail" if report.sent_back else "unmeasured" if report.decision is None else "pass"
