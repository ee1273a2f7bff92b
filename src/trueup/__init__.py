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
    from trueup.workflows.calibrate import calibrate as calibrate
    from trueup.workflows.calibrate import estimate as estimate
    from trueup.workflows.compare import compare as compare
    from trueup.workflows.demo import demo as demo
    from trueup.workflows.grade import judge as judge
    from trueup.workflows.init import init as init
    from trueup.workflows.members import add_member as add_member
    from trueup.workflows.members import approve_bars as approve_bars
    from trueup.workflows.members import list_members as list_members
    from trueup.workflows.members import revoke_member as revoke_member
    from trueup.workflows.members import rotate_token as rotate_token
    from trueup.workflows.past_runs import errors as errors
    from trueup.workflows.past_runs import list_runs as list_runs
    from trueup.workflows.past_runs import report as report
    from trueup.workflows.probe import probe as probe
    from trueup.workflows.score import score as score
    from trueup.workflows.signing_in import acting_as as acting_as
    from trueup.workflows.skill import skill as skill
    from trueup.workflows.skill_init import skill_init as skill_init
    from trueup.workflows.spend import set_monthly_limit as set_monthly_limit
    from trueup.workflows.spend import spend as spend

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
    "calibrate": "workflows.calibrate",
    "compare": "workflows.compare",
    "demo": "workflows.demo",
    "errors": "workflows.past_runs",
    "estimate": "workflows.calibrate",
    "format_report": "render",
    "init": "workflows.init",
    "judge": "workflows.grade",
    "list_members": "workflows.members",
    "list_runs": "workflows.past_runs",
    "probe": "workflows.probe",
    "report": "workflows.past_runs",
    "revoke_member": "workflows.members",
    "rotate_token": "workflows.members",
    "score": "workflows.score",
    "set_monthly_limit": "workflows.spend",
    "show": "render",
    "skill": "workflows.skill",
    "skill_init": "workflows.skill_init",
    "spend": "workflows.spend",
}


def __dir__() -> list[str]:
    return list(_HOMES)


if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'trueup' has no attribute {name!r}")
        return getattr(import_module(f"trueup.{_HOMES[name]}"), name)
