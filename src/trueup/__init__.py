"""Measure an LLM judge and its rubric against ground truth."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trueup.domain.errors import InputError as InputError
    from trueup.domain.reports.base import Report as Report
    from trueup.domain.rubric import Rubric as Rubric
    from trueup.render import format_report as format_report
    from trueup.render import show as show
    from trueup.workflows.calibrate import calibrate as calibrate
    from trueup.workflows.calibrate import estimate as estimate
    from trueup.workflows.demo import demo as demo
    from trueup.workflows.grade import judge as judge
    from trueup.workflows.init import init as init
    from trueup.workflows.past_runs import errors as errors
    from trueup.workflows.past_runs import list_runs as list_runs
    from trueup.workflows.past_runs import report as report

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "InputError": "domain.errors",
    "Report": "domain.reports.base",
    "Rubric": "domain.rubric",
    "calibrate": "workflows.calibrate",
    "demo": "workflows.demo",
    "errors": "workflows.past_runs",
    "estimate": "workflows.calibrate",
    "format_report": "render",
    "init": "workflows.init",
    "judge": "workflows.grade",
    "list_runs": "workflows.past_runs",
    "report": "workflows.past_runs",
    "show": "render",
}


def __dir__() -> list[str]:
    return list(_HOMES)


if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'trueup' has no attribute {name!r}")
        return getattr(import_module(f"trueup.{_HOMES[name]}"), name)
