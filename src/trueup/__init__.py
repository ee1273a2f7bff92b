"""Measure an LLM judge and its rubric against ground truth."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trueup.domain.access import AccessError as AccessError
    from trueup.domain.access import NotAllowedError as NotAllowedError
    from trueup.domain.access import NotSignedInError as NotSignedInError
    from trueup.domain.errors import InputError as InputError
    from trueup.domain.reports.base import Report as Report
    from trueup.domain.rubric import Rubric as Rubric
    from trueup.render import format_report as format_report
    from trueup.render import show as show
    from trueup.workflows.anchor import record_anchors as record_anchors
    from trueup.workflows.anchor import verify_anchors as verify_anchors
    from trueup.workflows.attempts import import_attempts as import_attempts
    from trueup.workflows.attempts import record_attempt as record_attempt
    from trueup.workflows.attempts import settle as settle
    from trueup.workflows.audit_queue import audit as audit
    from trueup.workflows.audit_queue import audit_queue as audit_queue
    from trueup.workflows.calibrate import calibrate as calibrate
    from trueup.workflows.calibrate import estimate as estimate
    from trueup.workflows.capture import capture as capture
    from trueup.workflows.certificate import certificate as certificate
    from trueup.workflows.certificate import verify_certificate as verify_certificate
    from trueup.workflows.compare import compare as compare
    from trueup.workflows.compare import estimate_comparison as estimate_comparison
    from trueup.workflows.corpus_report import corpus_report as corpus_report
    from trueup.workflows.demo import demo as demo
    from trueup.workflows.gate import gate as gate
    from trueup.workflows.grade import judge as judge
    from trueup.workflows.history import history as history
    from trueup.workflows.improve import improve as improve
    from trueup.workflows.init import init as init
    from trueup.workflows.labelling.desk import give_label as give_label
    from trueup.workflows.labelling.desk import next_to_label as next_to_label
    from trueup.workflows.labelling.desk import undo_label as undo_label
    from trueup.workflows.labelling.opening import label as label
    from trueup.workflows.labelling.opening import resume_labelling as resume_labelling
    from trueup.workflows.labelling.progress import label_progress as label_progress
    from trueup.workflows.lint import lint as lint
    from trueup.workflows.members import add_member as add_member
    from trueup.workflows.members import approve_bars as approve_bars
    from trueup.workflows.members import list_members as list_members
    from trueup.workflows.members import revoke_member as revoke_member
    from trueup.workflows.members import rotate_token as rotate_token
    from trueup.workflows.pass_rate import pass_rate as pass_rate
    from trueup.workflows.past_runs import errors as errors
    from trueup.workflows.past_runs import list_runs as list_runs
    from trueup.workflows.past_runs import report as report
    from trueup.workflows.probe import probe as probe
    from trueup.workflows.score import score as score
    from trueup.workflows.scoring import repeat as repeat
    from trueup.workflows.scoring import score_corpus as score_corpus
    from trueup.workflows.signing_in import acting_as as acting_as
    from trueup.workflows.skill import skill as skill
    from trueup.workflows.skill_init import skill_init as skill_init
    from trueup.workflows.spend import set_monthly_limit as set_monthly_limit
    from trueup.workflows.spend import spend as spend
    from trueup.workflows.status import disarm as disarm
    from trueup.workflows.status import status as status
    from trueup.workflows.watch import watch as watch

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "AccessError": "domain.access",
    "InputError": "domain.errors",
    "NotAllowedError": "domain.access",
    "NotSignedInError": "domain.access",
    "Report": "domain.reports.base",
    "Rubric": "domain.rubric",
    "acting_as": "workflows.signing_in",
    "add_member": "workflows.members",
    "approve_bars": "workflows.members",
    "audit": "workflows.audit_queue",
    "audit_queue": "workflows.audit_queue",
    "calibrate": "workflows.calibrate",
    "capture": "workflows.capture",
    "certificate": "workflows.certificate",
    "compare": "workflows.compare",
    "corpus_report": "workflows.corpus_report",
    "demo": "workflows.demo",
    "disarm": "workflows.status",
    "errors": "workflows.past_runs",
    "estimate": "workflows.calibrate",
    "estimate_comparison": "workflows.compare",
    "format_report": "render",
    "gate": "workflows.gate",
    "give_label": "workflows.labelling.desk",
    "history": "workflows.history",
    "import_attempts": "workflows.attempts",
    "improve": "workflows.improve",
    "init": "workflows.init",
    "judge": "workflows.grade",
    "label": "workflows.labelling.opening",
    "label_progress": "workflows.labelling.progress",
    "lint": "workflows.lint",
    "list_members": "workflows.members",
    "list_runs": "workflows.past_runs",
    "next_to_label": "workflows.labelling.desk",
    "pass_rate": "workflows.pass_rate",
    "probe": "workflows.probe",
    "record_anchors": "workflows.anchor",
    "record_attempt": "workflows.attempts",
    "repeat": "workflows.scoring",
    "report": "workflows.past_runs",
    "resume_labelling": "workflows.labelling.opening",
    "revoke_member": "workflows.members",
    "rotate_token": "workflows.members",
    "score": "workflows.score",
    "score_corpus": "workflows.scoring",
    "set_monthly_limit": "workflows.spend",
    "settle": "workflows.attempts",
    "show": "render",
    "skill": "workflows.skill",
    "skill_init": "workflows.skill_init",
    "spend": "workflows.spend",
    "status": "workflows.status",
    "undo_label": "workflows.labelling.desk",
    "verify_anchors": "workflows.anchor",
    "verify_certificate": "workflows.certificate",
    "watch": "workflows.watch",
}


def __dir__() -> list[str]:
    return list(_HOMES)


if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'trueup' has no attribute {name!r}")
        return getattr(import_module(f"trueup.{_HOMES[name]}"), name)
