"""The features, and where each keeps its commands, reports and views. Nothing is imported until it is asked for.

A feature `NAME` is the package `features/NAME`. Its `cli.py` has a `COMMAND_command` for each command, its `report.py`
a report class for each kind, and its `view.py` a `KIND_view` and, if JUnit is to list tests, a `KIND_tests`.
"""

from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from trueup.domain.report import Report
    from trueup.render.blocks import Document
    from trueup.render.junit_items import Item


class Feature(NamedTuple):
    name: str
    group: str
    """The heading of its commands in the help."""
    commands: str
    reports: str = ""
    """The `kind` of each. Both are names with spaces between them."""


FEATURES = (
    Feature("start", "Start", "demo init"),
    Feature("judge", "Start", "judge", "verdicts"),
    Feature("label", "Start", "label", "labelling"),
    Feature("calibrate", "Start", "calibrate", "calibration"),
    Feature("runs", "Start", "report", "disagreements history run_list"),
    Feature("serve", "Start", "serve"),
    Feature("lint", "Improve", "lint", "lint"),
    Feature("probe", "Improve", "probe", "probe"),
    Feature("compare", "Improve", "compare", "comparison"),
    Feature("improve", "Improve", "improve", "improvement"),
    Feature("anchor", "Improve", "anchor", "anchors"),
    Feature("skill", "Improve", "skill", "skill"),
    Feature(
        "gate",
        "Enforce",
        "attempts capture repeat gate status disarm watch certificate",
        "attempts audit_queue capture certificate gate scoring status watch",
    ),
    Feature("score", "More", "score", "score"),
    Feature("pass_rate", "More", "pass-rate", "pass_rate"),
    Feature("workspace", "More", "spend member", "bars members spending"),
)
COMMANDS = {command: feature for feature in FEATURES for command in feature.commands.split()}
_REPORTS = {kind: feature for feature in FEATURES for kind in feature.reports.split()}


def command(name: str) -> Any:
    """Returns a command's function, or its group of subcommands."""
    return resolve_name(f"trueup.features.{COMMANDS[name].name}.cli:{name.replace('-', '_')}_command")


def report_class(kind: str) -> type["Report"]:
    module = resolve_name(
        f"trueup.features.{_REPORTS[kind].name}.report" if kind in _REPORTS else "trueup.domain.report"
    )
    fields = ((value, getattr(value, "model_fields", {})) for value in vars(module).values() if isinstance(value, type))
    return next(report for report, own in fields if "kind" in own and own["kind"].default == kind)


def view(kind: str) -> Callable[[Any], "Document"]:
    found: Callable[[Any], Document] = getattr(_views(kind), f"{kind}_view")
    return found


def tests(report: "Report") -> Iterable["Item"]:
    """Lists what counts as a test in a report, for JUnit."""
    lister = getattr(_views(report.kind), f"{report.kind}_tests", None)
    return lister(report) if lister else ()


def _views(kind: str) -> Any:
    own = f"trueup.features.{_REPORTS[kind].name}.view" if kind in _REPORTS else None
    return resolve_name(own or "trueup.render.common_views")
