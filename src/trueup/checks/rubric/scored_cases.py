"""Judgments and truth as the rubric checks need them: scores from 0 to 10, findings, known issues and roles."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

import polars as pl

from trueup.domain.case import Case
from trueup.domain.corpus import Corpus
from trueup.domain.criterion import DEFAULT_TIERS, TOP
from trueup.domain.detail import Detail
from trueup.domain.errors import InputError, shown, suggestion
from trueup.domain.judgment import Finding
from trueup.domain.known_issue import OVERALL, Bound, KnownIssue, bounds, known_issues
from trueup.domain.names import slug
from trueup.domain.result import IssueMatch
from trueup.domain.role import CONTROLS, EXPERT_REFERENCE, NEGATIVE_CONTROL, role_of
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS, Scale


@dataclass(frozen=True)
class Scored:
    """One judgment. Work that only passes or fails scores 10 or 0."""

    tier: str
    overall: float
    before_caps: float
    criteria: Mapping[str, float | None] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    """Those that the judged text supports."""
    unsupported: int = 0
    reason: str | None = None

    def score_of(self, criterion: str) -> float | None:
        named = {slug(name): score for name, score in self.criteria.items()}
        return named.get(slug(criterion), self.overall if slug(criterion) == OVERALL else None)


@dataclass(eq=False)
class GradedCase:
    """One case, with what is known of it and what one judge made of it."""

    case: Case
    role: str | None = None
    issues: Sequence[KnownIssue] = ()
    bounds: Mapping[str, Bound] = field(default_factory=dict)
    clean: bool = False
    trials: list[Scored | None] = field(default_factory=list)
    """None where an answer holds no verdict."""
    shuffled: list[Scored] = field(default_factory=list)
    matches: list[IssueMatch] = field(default_factory=list)
    """One for each issue, once they are matched with the first trial."""

    @property
    def is_control(self) -> bool:
        return self.role in CONTROLS

    @property
    def flawed(self) -> bool:
        return self.role == NEGATIVE_CONTROL or any(issue.is_flaw for issue in self.issues)

    @property
    def scored(self) -> list[Scored]:
        return [trial for trial in self.trials if trial]

    @property
    def mean(self) -> float:
        return fmean(trial.overall for trial in self.scored)

    @property
    def uncapped(self) -> list[float]:
        return [trial.before_caps for trial in self.scored]


def grades_a_rubric(corpus: Corpus) -> bool:
    """Whether any case has a known issue or is a control. It costs nothing where neither column exists."""

    def values(column: str) -> list[str]:
        return corpus.frame[column].drop_nulls().unique().to_list() if column in corpus.frame.columns else []

    roles = {role_of(text) for text in values("role")}
    return bool(roles.intersection(CONTROLS)) or any(
        known_issues(cell, "known_issues") for cell in values("known_issues")
    )


def artifacts_of(corpus: Corpus, scale: Scale) -> list[GradedCase]:
    """One a case, in the corpus's order, as yet unjudged."""
    found = []
    for case in corpus.cases():
        place, role, label = f"the case {shown(case.id)}", role_of(case.text("role")), case.text("label")
        if role is None and (hint := suggestion(slug(case.text("role") or ""), CONTROLS, cutoff=0.9)):
            raise InputError(f"{place}: there is no role {shown(case.text('role'))}.{hint}")
        issues = known_issues(case.text("known_issues"), f"{place}: known_issues")
        limits = bounds(case.text("bounds"), f"{place}: bounds") if role else {}
        rejected = label is not None and scale.can_fail and not scale.passes(label)
        found.append(
            GradedCase(case, role, issues, limits, not (issues or rejected) and role in (None, EXPERT_REFERENCE))
        )
    return found


def judged(
    artifacts: Sequence[GradedCase], rows: pl.DataFrame, rubric: Rubric | None, scale: Scale
) -> list[GradedCase]:
    """The artifacts with the judgments in `rows`, which are those of one judge under one rubric."""
    span = _span(rows, rubric, scale)
    trials, shuffled = defaultdict(list), defaultdict(list)
    for row in rows.sort("trial").iter_rows(named=True):
        scored = None if row["verdict"] is None else _scored(row, rubric, scale, span)
        if row["order"] != "shuffled":
            trials[row["id"]].append(scored)
        elif scored:
            shuffled[row["id"]].append(scored)
    return [replace(its, trials=trials[its.case.id], shuffled=shuffled[its.case.id]) for its in artifacts]


def doubtful_span(rows: pl.DataFrame, rubric: Rubric | None, scale: Scale) -> str | None:
    """Scores that stay in the lower half of the scale assumed for them may belong to a shorter one."""
    scores = rows.filter(pl.col("detail").is_null())["score"].drop_nulls().to_list()
    top = _span(rows, rubric, scale)[1]
    if not scores or scale.bounds or (rubric and (rubric.scale or rubric.scored)) or max(scores) > top / 2:
        return None
    return f"Read the scores as out of {top:g}. If they are not, give a rubric with `scale: [LOWEST, HIGHEST]`."


def _span(rows: pl.DataFrame, rubric: Rubric | None, scale: Scale) -> tuple[float, float]:
    highest = rows.select(pl.col("score").max()).item() or 0
    return (rubric and rubric.scale) or scale.bounds or (0, 1 if highest <= 1 else TOP if highest <= TOP else 100)


def _scored(row: Mapping[str, Any], rubric: Rubric | None, scale: Scale, span: tuple[float, float]) -> Scored:
    detail = Detail.read(row["detail"])
    tier = detail.tier or ((PASS if scale.passes(row["verdict"]) else FAIL) if scale.can_fail else None)
    if detail.before_caps is not None and row["score"] is not None:
        overall = row["score"]
    elif row["score"] is None or (detail.criteria and rubric and rubric.criteria and not rubric.scored):
        overall = TOP * (tier == PASS)
    else:
        overall = TOP * (row["score"] - span[0]) / (span[1] - span[0])
    return Scored(
        tier or (rubric.lines if rubric else DEFAULT_TIERS).of(overall),
        overall,
        overall if detail.before_caps is None else detail.before_caps,
        {name: its.score for name, its in detail.criteria.items()},
        [finding for finding in detail.findings if finding.supported],
        sum(not finding.supported for finding in detail.findings),
        row["reason"],
    )
