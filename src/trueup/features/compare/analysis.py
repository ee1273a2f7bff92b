"""From two arms' judgments to a comparison: the fixtures described, and one test for the direction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import polars as pl

from trueup.checks.outcomes import line_up
from trueup.checks.paired import PairedDifference
from trueup.checks.readiness.decided_rows import MOST_WITHOUT_VERDICT, lacking
from trueup.domain.corpus import Corpus
from trueup.domain.errors import listed
from trueup.domain.judgment import CAUSES
from trueup.domain.scale import Scale, folded
from trueup.domain.settings import Bar
from trueup.features.compare import by_fixture
from trueup.features.compare.by_fixture import FEWEST_TRIALS
from trueup.features.compare.fixtures import EMPTY_LIST, Answers, Fixture
from trueup.features.compare.report import (
    ComparisonReport,
    Decision,
    Labelled,
    PairedFigure,
)
from trueup.stats import trials as statistic
from trueup.stats.estimate import ALPHA, Estimate
from trueup.stats.kappa import confusion, kappa_of

SIDES = ("old", "new")
"""What the `variant` column holds in the judgments here."""

ORDER_DECIDES = "(depends on order)"
_SMALLEST_SAMPLE = 10
_WORDS_FOR_EMPTY = ("none", "empty", "no findings", "no_findings", "no finding")


@dataclass(frozen=True, eq=False)
class ComparisonData:
    corpus: Corpus
    fixtures: Mapping[str, Fixture]
    scale: Scale
    judgments: pl.DataFrame
    first: int = FEWEST_TRIALS
    """How many trials every fixture began with."""

    @cached_property
    def widened(self) -> Scale:
        """A judge's own field can hold classes that no label and no rubric names."""
        if self.scale.kind != "classes":
            return self.scale
        spellings: dict[str, str] = {}
        for name in (*self.scale.classes, *self.judgments["verdict"].drop_nulls().unique(maintain_order=True)):
            spellings.setdefault(folded(name), name)
        return replace(self.scale, classes=tuple(spellings.values()))

    @cached_property
    def spelled(self) -> pl.DataFrame:
        """The judgments, with each class in one spelling."""
        names = {name: self.widened.read(name) or name for name in self.judgments["verdict"].drop_nulls().unique()}
        return self.judgments.with_columns(pl.col("verdict").replace(names)) if names else self.judgments

    @cached_property
    def answers(self) -> dict[str, tuple[Answers, Answers]]:
        """Each tried fixture's old and new classes. A pair's two orders make one trial."""
        verdict = pl.col("verdict")
        one = pl.when(verdict.n_unique() > 1).then(pl.lit(ORDER_DECIDES)).otherwise(verdict.first())
        trials = self.spelled.group_by("id", "variant", "trial").agg(pl.when(~verdict.has_nulls()).then(one).alias("c"))
        sides = (pl.col("c").filter(pl.col("variant") == side).alias(side) for side in SIDES)
        rows = trials.sort("trial").group_by("id").agg(sides).iter_rows()
        found = {name: (tuple(old), tuple(new)) for name, old, new in rows}
        return {name: found[name] for name in self.fixtures if name in found}


def assess(
    report: ComparisonReport, evidence: ComparisonData, enough_labels: Bar, no_direction: str | None = None
) -> None:
    """Fills in the report. `no_direction` says why no conclusion may be drawn, whatever the trials hold."""
    tried = _with_expectations(evidence, report.notes)
    described = cache(by_fixture.described)  # Of many cases, nearly all are alike in all but their id.
    report.fixtures = {name: described(fixture, *evidence.answers[name]) for name, fixture in tried.items()}
    report.rates = by_fixture.rates(report.fixtures.values())
    for side, version in zip(SIDES, (report.old, report.new), strict=True):
        causes = evidence.judgments.filter(variant=side)["cause"].drop_nulls()
        version.causes = dict(sorted(causes.value_counts().iter_rows(), key=lambda row: (-row[1], row[0])))
    change = _change(evidence)
    report.labelled = _labelled(change) if change else None
    report.notes += by_fixture.gaps_in(tried.values())
    if untried := [name for name in evidence.fixtures if name not in evidence.answers]:
        report.notes.append(f"No trial was made of {len(untried):,} of the fixtures: {listed(untried, 5)}.")

    report.next = no_direction
    if not no_direction:
        _decide(report, change, evidence, enough_labels)
    moved = any(result.outcome == "control_moved" for result in report.fixtures.values())
    report.state = "fail" if moved or report.direction == "worse" else "pass" if report.direction else "unmeasured"


def _decide(
    report: ComparisonReport, change: PairedDifference | None, evidence: ComparisonData, enough_labels: Bar
) -> None:
    """Which test is used depends on how much is known, never on how it would come out."""
    results = report.fixtures.values()
    repeated = not all(result.under_sampled for result in results)
    if change and change.kappa and _labels_decide(change, evidence, enough_labels, repeated):
        low, high = change.kappa.bounds(ALPHA / 2)
        test = Decision(basis="kappa", gain=change.kappa.value, level=ALPHA, n=change.kappa.n, low=low, high=high)
        detected = low > 0 or high < 0
    elif repeated:
        both = [by_fixture.in_rounds(r, evidence.first) for r in results if r.old.trials and r.new.trials]
        found = statistic.gain(both)
        test = Decision(basis="trials", gain=found.value, level=ALPHA, n=len(both), p=found.p)
        detected = found.p <= ALPHA
    else:
        few = f"no fixture has {FEWEST_TRIALS} verdicts in each arm: make more trials"
        report.next = _too_many_lost(report, evidence) or few
        return
    worse = detected and test.gain < 0
    # An arm could look better, or no worse, just by giving no verdict on the hard cases.
    report.next = None if worse else _too_many_lost(report, evidence)
    if not report.next:
        report.test = test
        report.direction = "worse" if worse else "better" if detected else "no_detectable_difference"


def _labels_decide(change: PairedDifference, evidence: ComparisonData, enough: Bar, repeated: bool) -> bool:
    """Labelled cases are a sample that stands for other cases. A few fixtures, picked by hand, stand for themselves."""
    labels = change.truth.label[np.unique(change.case)]
    picked = any(fixture.role or fixture.expected for fixture in evidence.fixtures.values())
    return not lacking(labels, change.truth, enough) or (repeated and not picked and len(labels) >= _SMALLEST_SAMPLE)


def _too_many_lost(report: ComparisonReport, evidence: ComparisonData) -> str | None:
    for side, version in (("new", report.new), ("old", report.old)):
        lost, asked = sum(version.causes.values()), evidence.judgments.filter(variant=side).height
        if lost > max(1, MOST_WITHOUT_VERDICT * asked) or lost == asked > 0:
            cause = CAUSES[next(iter(version.causes))]
            return f"{lost:,} of the {side} rubric's {asked:,} answers hold no verdict; mostly, {cause}"
    return None


def _with_expectations(evidence: ComparisonData, notes: list[str]) -> dict[str, Fixture]:
    """The tried fixtures, expecting classes as the verdicts spell them. A label stands in for a missing one."""
    scale = evidence.widened
    labels = dict(zip(evidence.corpus.frame["id"], evidence.corpus.column("label"), strict=True))

    @cache
    def spelled(written: str) -> str | None:
        if known := scale.read(written):
            return known
        if folded(written) in (EMPTY_LIST, *_WORDS_FOR_EMPTY):
            return EMPTY_LIST
        # A class that neither arm ever gave is still a class, but a sentence is not.
        return written if scale.kind == "classes" and " " not in written else None

    @cache
    def expecting(fixture: Fixture, label: str | None) -> Fixture:
        expected = [spelled(written) for written in fixture.expected]
        known = expected if expected and None not in expected else [label]
        return replace(fixture, expected=tuple(filter(None, known)))

    if unread := [name for name in evidence.answers if None in map(spelled, evidence.fixtures[name].expected)]:
        notes.append(f"The expected outcome is not a class, so it was not checked, for: {listed(unread, 5)}.")
    return {name: expecting(evidence.fixtures[name], labels[name]) for name in evidence.answers}


def _change(evidence: ComparisonData) -> PairedDifference | None:
    if evidence.corpus.column("label").is_null().all():
        return None
    scale, judgments = evidence.widened, evidence.spelled
    on_scale = [name for name in judgments["verdict"].drop_nulls().unique() if scale.read(name)]
    judgments = judgments.with_columns(pl.when(pl.col("verdict").is_in(on_scale)).then("verdict"))
    unstaged = Corpus(evidence.corpus.frame.drop("stage", strict=False))
    arms = {subject.rubric: outcomes for subject, outcomes in line_up(unstaged, scale, judgments).items()}
    return PairedDifference.between(arms["old"], arms["new"]) if len(arms) == len(SIDES) else None


def _labelled(change: PairedDifference) -> Labelled:
    found = Labelled(fixed=change.fixed, broken=change.broken)
    if change.kappa:
        table = confusion(change.label, change.old, len(change.truth.classes), change.design.weight)
        found.kappa = _figure(float(kappa_of(table, change.truth.distance)), change.kappa)
    for name, accepted, moved in (("false_fail", True, change.false_fail), ("false_pass", False, change.false_pass)):
        if moved and (errors := change.errors(accepted=accepted)):
            before, _, design = errors
            setattr(found, name, _figure(float(np.average(before, weights=design.weight)), moved))
    return found


def _figure(old: float, change: Estimate) -> PairedFigure:
    low, high = change.bounds()
    return PairedFigure(old=old, new=round(old + change.value, 12), change=change.value, low=low, high=high, n=change.n)
