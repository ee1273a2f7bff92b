"""What the labels say so far, and their export."""

import json
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from trueup.checks.labellers import COLUMN, labeller_agreement
from trueup.checks.outcomes import Outcomes, line_up
from trueup.checks.readiness.false_fail import error_rate
from trueup.checks.readiness.kappa import kappa_estimate
from trueup.checks.readiness.measure import readiness
from trueup.checks.truth import Truth
from trueup.domain.corpus import Corpus
from trueup.domain.known_issue import known_issues
from trueup.domain.labelling import GivenLabel
from trueup.domain.report import Check, State, worst
from trueup.domain.role import HOLDOUT
from trueup.domain.settings import Settings
from trueup.features.label.label_set import LabelSet
from trueup.features.label.report import KappaPoint, LabellingReport
from trueup.ledger import labels
from trueup.project.project import Project
from trueup.read.export import require_writable, write_table
from trueup.stats.design import Design
from trueup.stats.estimate import REPEATED_LOOKS_ALPHA
from trueup.stats.kappa import kappa

_NEED_LABELS = ("decided_rows", "kappa", "false_fail", "length_bias")
_STRICTER_FROM, _STRICTEST = 150, 0.002


@dataclass(frozen=True)
class Settlement:
    state: State
    """Unmeasured until it is settled."""
    checks: dict[str, Check]
    alpha: float
    bounds: dict[str, tuple[float, float]]
    """Those that decide, which are wider than the intervals shown."""


def level(labels: int) -> float:
    """A longer labelling gives luck more chances, so its bounds grow stricter."""
    return max(_STRICTEST, REPEATED_LOOKS_ALPHA * _STRICTER_FROM / max(labels, _STRICTER_FROM))


def decide(outcomes: Outcomes, settings: Settings, complete: bool = False) -> Settlement:
    """A missed target settles nothing until a bound misses it too, or the labelling is `complete`."""
    alpha = level(len(outcomes.truth.label))
    checks = {name: check for name, check in readiness(outcomes, settings, alpha).items() if name in _NEED_LABELS}
    bounds = {}
    for name, estimate in (("kappa", kappa_estimate(outcomes)), ("false_fail", error_rate(outcomes, accepted=True))):
        if estimate and (check := checks.get(name)) and check.value is not None:
            low, high = bounds[name] = estimate.bounds(alpha)
            if check.state == "fail" and not complete and low <= settings.bars[name].target <= high:
                check.state, check.note = "unmeasured", None
                check.next = "it misses the target so far, but more labels may change that"
    if (length := checks.get("length_bias")) and length.value is None:
        del checks["length_bias"]  # No label would give the work other lengths.
    return Settlement(worst(check.state for check in checks.values()), checks, alpha, bounds)


MARK_OF_AN_EXPORT = "labelled_by"

_LOOKS_IN_THE_TRAIL = 12


def label_progress(labelling: str | None = None, *, out: str | PathLike[str] | None = None) -> LabellingReport:
    """How far a labelling has come, by default the one opened last. `out` is a file to export its labels to."""
    with Project() as project:
        return progress_of(LabelSet.of(project, labelling), project.settings, out)


def latest_labelling() -> str | None:
    with Project() as project:
        return labels.latest(ledger) if (ledger := project.ledger_if_any) else None


def progress_of(sheet: LabelSet, settings: Settings, out: str | PathLike[str] | None = None) -> LabellingReport:
    labelling, labelled = sheet.labelling, _labelled(sheet)
    report = LabellingReport(
        state="unmeasured",
        labelling=sheet.id,
        name=labelling.name,
        judge=labelling.judge,
        cases=len(sheet.corpus),
        labelled=sheet.counted,
        held_out=int(sheet.sample.column("role").eq_missing(HOLDOUT).sum()),
        waiting=len(labelled) - sheet.counted,
        by_member=Counter(answer.member for answers in sheet.answers for answer in answers),
    )
    if sheet.draws.covers(sheet.counted):
        counted = Corpus(labelled.frame.head(sheet.counted))
        report.labellers = labeller_agreement(Truth.of(counted, labelling.scale))
        for outcomes in line_up(counted, labelling.scale, sheet.judgments).values():
            decision = decide(outcomes, settings, complete=sheet.counted == len(sheet.corpus))
            report.state, report.checks, report.alpha = decision.state, decision.checks, decision.alpha
            report.deciding_bounds = decision.bounds
            if "kappa" in decision.bounds:
                report.trail = _trail(sheet, outcomes, int(settings.bars["decided_rows"].target))
    if out is not None and len(labelled):
        require_writable(Path(out), replaces=MARK_OF_AN_EXPORT)
        write_table(_without_empty_columns(labelled.frame), Path(out))
        report.out = str(out)
    return report


def _trail(sheet: LabelSet, outcomes: Outcomes, first: int) -> list[KappaPoint]:
    decided, trail = outcomes.decided, []
    for drawn in np.unique(np.linspace(min(first, sheet.counted), sheet.counted, _LOOKS_IN_THE_TRAIL).astype(int)):
        rows = decided.case < drawn
        if not sheet.draws.covers(drawn):
            continue
        design = Design(sheet.weights(drawn)[decided.case[rows]], decided.design[rows].cluster)
        if estimate := kappa(decided.label[rows], decided.verdict[rows], outcomes.truth.distance, design):
            low, high = estimate.bounds()
            trail.append(KappaPoint(labels=drawn, value=estimate.value, low=low, high=high))
    return trail


def _labelled(sheet: LabelSet) -> Corpus:
    """Every case with an answer. One that does not count yet has its `human_labels`, but no label or weight."""
    places = [place for place, answers in enumerate(sheet.answers) if answers]
    later = sheet.corpus.frame[places[sheet.counted :]].drop("label", "weight", "inclusion", strict=False)
    cases = Corpus(pl.concat([sheet.sample.frame, later], how="diagonal"))
    said = [
        _said(sheet.answers[place], case.text(COLUMN), case.text("known_issues"))
        for place, case in zip(places, cases.cases(), strict=True)
    ]
    names = MARK_OF_AN_EXPORT, COLUMN, "label_notes", "known_issues"
    return Corpus(cases.frame.with_columns(pl.DataFrame(said, dict.fromkeys(names, pl.String), orient="row")))


def _said(answers: list[GivenLabel], human_labels: str | None, issues: str | None) -> tuple[str | None, ...]:
    """What the file already held of a case is kept."""
    if not human_labels or any(answer.number for answer in answers):
        human_labels = json.dumps([answer.label for answer in answers], ensure_ascii=False)
    if marked := [issue for answer in answers for issue in answer.issues]:
        every = (*known_issues(issues, "known_issues"), *marked)
        issues = f"[{', '.join(dict.fromkeys(issue.model_dump_json(exclude_defaults=True) for issue in every))}]"
    notes = "\n".join(answer.note for answer in answers if answer.note)
    return ", ".join(answer.member for answer in answers), human_labels, notes or None, issues


def _without_empty_columns(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column for column in frame if column.name == "label" or column.null_count() < len(column)])
