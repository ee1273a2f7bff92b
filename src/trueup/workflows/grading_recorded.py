"""Grades a rubric from recorded verdicts."""

from collections.abc import Mapping, Sequence

from trueup.checks.grading import Evidence
from trueup.checks.outcomes import Subject
from trueup.checks.scores import artifacts_of, doubtful_span, judged
from trueup.domain.reports.calibration import Result
from trueup.ledger.rubrics import store_rubric
from trueup.read.anchors import anchors_of
from trueup.workflows.grading import Graded, add_other_models, conclude_grading, match_issues
from trueup.workflows.matching import Matching
from trueup.workflows.project import Project
from trueup.workflows.recording import Recording
from trueup.workflows.run import Run


def graded_recording(project: Project, read: Recording, measured: Mapping[Subject, Result]) -> list[Graded]:
    """A rubric stands for the variant of its name, or for the only variant that there is."""
    corpus, scale, judgments, rubrics = read.corpus, read.scale, read.judgments, read.rubrics
    known = {stage: artifacts_of(part, scale) for stage, part in corpus.by_stage().items()}
    rows = judgments.partition_by("judge", "variant", as_dict=True)
    lone = rubrics[0] if len(rubrics) == 1 and judgments["variant"].n_unique() == 1 else None
    ids = {variant: set(its["id"]) for (variant,), its in judgments.group_by("variant")}
    graded = []
    for (stage, judge, variant), result in measured.items():
        rubric = next((its for its in rubrics if its.name == variant), lone)
        if rubric:
            store_rubric(project.ledger, rubric)
            result.rubric, result.rubric_version = result.rubric or rubric.name, rubric.version
        own = ids[variant]
        # One catalogue serves several rubrics, each with artifacts of its own.
        foreign = set().union(*(theirs for theirs in ids.values() if own.isdisjoint(theirs)))
        artifacts = judged(
            [its for its in known[stage] if its.case.id not in foreign], rows[judge, variant], rubric, scale
        )
        result.notes += filter(None, [doubtful_span(rows[judge, variant], rubric, scale)])
        graded.append(Graded(result, Evidence(rubric, artifacts, anchors_of(project.settings.root, rubric))))
    return graded


def grade_recording(project: Project, run: Run, graded: Sequence[Graded], matching: Matching, corpus: str) -> None:
    match_issues(project, run, graded, matching)
    add_other_models(project, graded, corpus)
    conclude_grading(project, run, graded, corpus)
