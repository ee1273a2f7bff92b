"""A report as it may be shown to whoever can read a build: without case text, or what a model said about a case."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from trueup.domain.judgment import CAUSES
from trueup.domain.report import Cost, Part, Report, UnreadReply
from trueup.domain.result import IssueMatch
from trueup.features.compare.report import ComparisonReport
from trueup.features.gate.report import GateReport
from trueup.features.improve.report import TriedChange
from trueup.features.judge.report import VerdictReport
from trueup.features.probe.report import Survivor
from trueup.features.score.report import ModelScore
from trueup.features.skill.report import Mark, SkillReport, Trial
from trueup.tuning.report import Change, Diagnosis, HardeningReport

Value = TypeVar("Value")

WITHHELD = "(text withheld)"
_OF_A_VERDICT = ("id", "judge", "variant", "trial", "order", "verdict", "cause")


def _marked(value: Any) -> Any:
    return [WITHHELD] * len(value) if isinstance(value, list) else WITHHELD


def _emptied(value: Any) -> Any:
    return type(value)()


def _cause_only(said: str) -> str:
    return next((cause for cause in CAUSES.values() if said.startswith(cause)), "the judge was not reached")


_FIELDS: Mapping[type[Part], Mapping[str, Callable[[Any], Any]]] = {
    # A provider's error can quote the request. The command writes it to standard error.
    Report: {"stopped": lambda _: "the budget, the provider or an interrupt stopped it"},
    UnreadReply: {"reply": _emptied, "parse": _emptied},
    Cost: {"request": lambda _: None},
    GateReport: {"reason": _emptied, "no_verdict": _cause_only},
    VerdictReport: {"verdicts": lambda rows: [{key: row.get(key) for key in _OF_A_VERDICT} for row in rows]},
    IssueMatch: dict.fromkeys(("issue", "evidence", "candidates"), _marked),
    Survivor: dict.fromkeys(("change", "work"), _marked),
    ModelScore: {"unknown_sources": _marked},
    # A rubric's examples are cases.
    ComparisonReport: {"diff": _emptied},
    HardeningReport: {"diff": _emptied},
    Change: dict.fromkeys(("miss", "edit"), _marked),
    Diagnosis: {"miss": _marked, "evidence": _emptied},
    TriedChange: {"edit": _marked},
    SkillReport: dict.fromkeys(("mismatches", "accepted_ambiguities"), _marked),
    Trial: dict.fromkeys(("false_claims", "ambiguities", "new_ambiguities", "fills", "deliverable"), _marked),
    Mark: {"reason": _emptied},
}


def without_case_text(value: Value) -> Value:
    if isinstance(value, list):
        return type(value)(map(without_case_text, value))
    if not isinstance(value, Part):
        return value
    rules = {name: rule for kind in type(value).__mro__ for name, rule in _FIELDS.get(kind, {}).items()}
    return value.model_copy(update={name: rules.get(name, without_case_text)(its) for name, its in value if its})
