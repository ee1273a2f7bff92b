"""Where the work and the labels of a pass rate come from."""

from dataclasses import replace

import polars as pl

from trueup.domain.case import SHOWN
from trueup.domain.errors import InputError, shown
from trueup.ledger import armings, attempts, scorings
from trueup.ledger.frames import load_corpus
from trueup.ledger.schema import enforcing
from trueup.project.project import Project
from trueup.read.cases import CaseFile, freeze
from trueup.read.cells import ROW
from trueup.read.scales import infer_scale
from trueup.read.table import Table


def is_part(labelled: CaseFile, work: CaseFile) -> bool:
    """Whether it only gives labels to some of the work, as against holding other cases."""
    given = labelled.cases
    if "label" not in given:
        raise given.missing("label")
    same = ["id", *(name for name in SHOWN if name in given and name in work.cases)]
    if labelled.verdicts:
        return False
    others = given.frame.join(work.cases.frame, same, "anti", nulls_equal=True, maintain_order="left")
    if 0 < others.height < given.frame.height and not any(name in given for name in SHOWN):
        raise given.fault(others[ROW][0], f"the id {shown(others['id'][0])} is not among the work's")
    return others.is_empty()


def with_labels(work: CaseFile, labelled: CaseFile) -> list[CaseFile]:
    given, frame = labelled.cases, work.cases.frame
    freeze(given, infer_scale(given, None))  # So that a bad label is reported in its own file.
    taken = [name for name in ("label", "weight") if name in given]
    labels = given.frame.select("id", *taken)
    joined = work.cases.using(frame.drop(taken, strict=False).join(labels, on="id", how="left", maintain_order="left"))
    if "weight" in given and "weight" in work.cases:  # Each file keeps its own weights.
        return [work, replace(work, cases=joined)]
    return [replace(work, cases=joined)]


def with_verdicts(work: CaseFile, labelled: CaseFile, shared: Table | None) -> CaseFile:
    """For labelled cases that are apart from the work: their own verdicts, else those of the table given for both."""
    if labelled.verdicts:
        return labelled
    if shared is None:
        raise InputError(f"{labelled.cases.source}: it holds no verdicts. Give them with --verdicts, or a --judge.")
    if both := set(work.cases.frame["id"]).intersection(labelled.cases.frame["id"]):
        raise InputError(
            f"{shared.source}: the work and the labelled cases each have their own case {shown(min(both))}, "
            "so its verdict could be of either. Give them different ids."
        )
    return replace(labelled, verdicts=shared)


def captured(project: Project, name: str) -> CaseFile:
    capture = scorings.find_capture(project.ledger_if_any, name)
    frame = load_corpus(project.ledger, capture.corpus).frame
    return CaseFile(Table(frame.with_row_index(ROW, 1), f"corpus {capture.name}"), None)


def gated_work(project: Project) -> pl.DataFrame:
    """What each pair's gate decided under its latest arming. The audited attempts have a label and a weight."""
    ledger = project.ledger_if_any
    latest = {arming.binding.pair: arming for arming in armings.records(ledger)} if ledger else {}
    rows = []
    for arming in latest.values():
        subject = arming.binding.stage, arming.binding.judge, arming.binding.rubric
        decided = attempts.known(project.ledger, enforcing.attempts.c.arming == arming.id)
        audits = attempts.answered_in_turn(one for one in decided if one.audited)
        said = {audit.id: (audit.label, str(audit.weight)) for audit in audits}
        rows += [(one.id, *subject, one.verdict, *said.get(one.id, (None, None))) for one in decided]
    if not rows:
        raise InputError("no work has gone through an armed gate here. Name a file of cases: trueup pass-rate CASES")
    columns = ("id", "stage", "judge", "variant", "verdict", "label", "weight")
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
