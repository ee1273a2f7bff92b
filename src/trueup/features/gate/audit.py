"""The random audit: the one way in which work under an armed gate becomes ground truth."""

import secrets
from dataclasses import replace

from trueup.domain.access import Action
from trueup.domain.arming import stage_key
from trueup.domain.case import SHOWN
from trueup.domain.errors import InputError, shown
from trueup.domain.scale import FAIL, Scale
from trueup.domain.settings import AuditRates
from trueup.features.gate.report import AttemptsReport, AuditQueue, Waiting
from trueup.ledger import attempts
from trueup.project.project import Project

_SHOWN_AT_ONCE = 5


def drawn_for_audit(attempt: attempts.Attempt, arming: str, *rates: AuditRates) -> attempts.Attempt:
    """At the highest of `rates`. The draw has no seed: whoever submits work must not be able to foresee it."""
    chance = max(its.fails if attempt.verdict == FAIL else its.passes for its in rates)
    return replace(attempt, arming=arming, audit_chance=chance, audited=secrets.SystemRandom().random() < chance)


def audit_queue(stage: str | None = None, *, limit: int = _SHOWN_AT_ONCE) -> AuditQueue:
    """The oldest attempts that were drawn for the audit and that no person has checked."""
    with Project() as project:
        if (ledger := project.ledger_if_any) is None:
            return AuditQueue()
        key, waiting = None if stage is None else stage_key(stage), attempts.waiting_by_stage(ledger)
        report = AuditQueue(waiting=waiting.total() if key is None else waiting[key])
        oldest = attempts.open_audits(ledger, key, max(limit, 0))
        fields = attempts.fields_of(ledger, [one.id for one in oldest])
    for one in oldest:
        work = {name: text for name in SHOWN if (text := fields[one.id].get(name))}
        report.attempts.append(Waiting(id=one.id, stage=one.stage, time=one.time, shown=work))
    return report


def audit(attempt: str, outcome: str) -> AttemptsReport:
    """A person's own judgment of drawn work as it was submitted: `accepted` or `reworked`."""
    with Project() as project:
        actor, label = project.require(Action.LABEL), label_of(outcome)
        known = attempts.find(project.ledger_if_any, attempt)
        if not known.audited:
            raise InputError(
                f"attempt {known.id} was not drawn for the audit, and chosen ones would tilt it. "
                "The drawn ones are listed by: trueup attempts audit"
            )
        with project.ledger.writing() as connection:
            attempts.settle(connection, [(known.id, label)], "audit", actor)
    return AttemptsReport(id=known.id, settled=1)


def label_of(outcome: str) -> str:
    if (label := Scale().read(outcome)) is None:
        raise InputError(f"the outcome {shown(outcome)} is not accepted or reworked")
    return label
