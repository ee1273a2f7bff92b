"""Measures a contender on its whole corpus, and arms it when nothing stands in the way."""

from dataclasses import dataclass

import polars as pl

from trueup.checks.outcomes import line_up
from trueup.checks.results import result as measured
from trueup.domain.answering import mixed
from trueup.domain.arming import Arming, Binding
from trueup.domain.errors import InputError
from trueup.domain.result import Result
from trueup.domain.scale import Scale
from trueup.features.gate.bindings import as_configured
from trueup.features.gate.corpus_report import saved_report
from trueup.features.gate.eligibility import Contender
from trueup.features.gate.multiple_testing import Tries
from trueup.features.gate.standing import every_arming
from trueup.ledger import armings, attempts, runs, scorings
from trueup.ledger.database import now
from trueup.ledger.frames import load_frame, store_frame
from trueup.ledger.rubrics import is_strong
from trueup.ledger.schema import enforcing as schema
from trueup.project.project import Project


@dataclass(frozen=True)
class ScoringEvidence:
    """One scoring run's judgments so far, with verdicts as pass or fail."""

    project: Project
    scoring: scorings.Scoring
    judgments: pl.DataFrame
    whole: bool
    """No call went unanswered."""
    repeated: bool


def weigh(evidence: ScoringEvidence, contenders: list[Contender]) -> list[tuple[Result, list[str]]]:
    """Each contender's result, and what keeps it unarmed besides its checks. Arms and disarms as they warrant."""
    tries = Tries(evidence.project.ledger, evidence.scoring)
    rivals, families = _with_other_families(evidence)
    weighed = []
    for contender in contenders:
        chances = tries.chances(contender.entry, contender.arm.corpus)
        result = _result(evidence, contender, rivals, families, chances.alpha)
        result.notes += filter(None, [*contender.notes, chances.note])
        obstacles = _obstacles(evidence, contender, result)
        if evidence.whole:
            _disarm_if_failed(evidence, contender.entry.binding, result)
        if result.state == "pass" and not obstacles and not _arm(evidence, contender, result, chances.alpha):
            obstacles.append("it was disarmed after this scoring run began: score it again")
        weighed.append((result, obstacles))
    return weighed


def _result(
    evidence: ScoringEvidence, contender: Contender, judgments: pl.DataFrame, families: dict[str, str], alpha: float
) -> Result:
    arm, binding, settings = contender.arm, contender.entry.binding, evidence.project.settings
    if len(_authors(evidence, contender)) > 1:
        settings = settings.model_copy(update={"waive": {}})
    lined = line_up(arm.corpus, Scale(), judgments, families.__getitem__) if len(arm.corpus) else {}
    if arm.subject in lined:
        result = measured(arm.subject, lined[arm.subject], settings, alpha)
    else:
        result = Result(**arm.subject._asdict(), state="unmeasured", cases=len(arm.corpus))
    result.fingerprint, result.family = binding.judge_fingerprint, binding.family
    result.rubric_version, result.partial = binding.rubric_version, not evidence.whole
    result.figures["alpha"] = alpha
    if result.state == "pass" and not (evidence.whole and evidence.repeated):
        result.state = "unmeasured"
    if (repeat := result.checks.get("self_consistency")) and result.checks["decided_rows"].state == "pass":
        if not evidence.repeated:
            repeat.next = f"make the second run: trueup repeat --scoring-run {evidence.scoring.run}"
        elif arm.judge.deterministic:
            repeat.note = "This judge is deterministic, so it was asked once, and its consistency proves little."
    return result


def _authors(evidence: ScoringEvidence, contender: Contender) -> set[str]:
    """A waiver is for a stage with one author, so those that the sample missed count too."""
    sampled = {author.casefold() for author in contender.arm.corpus.column("author").drop_nulls()}
    return sampled | attempts.vouched_authors(evidence.project.ledger, contender.entry.binding.stage)


def _with_other_families(evidence: ScoringEvidence) -> tuple[pl.DataFrame, dict[str, str]]:
    """Adds the verdicts that judges of other families gave on this corpus, for the self-preference check."""
    ledger, frames = evidence.project.ledger, [evidence.judgments]
    families = {entry.binding.judge: entry.binding.family for entry in evidence.scoring.entries}
    for other in scorings.newest(ledger, schema.scorings.c.corpus == evidence.scoring.corpus):
        new = {e.binding.judge: e.binding.family for e in other.entries if e.binding.judge not in families}
        if new and (run := runs.find(ledger, other.run)).status == "complete" and run.judgments:
            frames.append(load_frame(ledger, run.judgments).filter(pl.col("judge").is_in(list(new))))
            families |= new
    return pl.concat(frames), families


def _obstacles(evidence: ScoringEvidence, contender: Contender, result: Result) -> list[str]:
    project, binding = evidence.project, contender.entry.binding
    if not contender.entry.on_trial:
        return ["only the first judge of a run can be armed: score this one alone"]
    found = []
    if evidence.whole and not result.checks:
        found.append("no case of this corpus counts toward arming it: capture other cases")
    if failure := _newer_failure(evidence, binding):
        found.append(f"{failure}, which is newer evidence: capture other cases")
    fewest = project.settings.bars["decided_rows"].target
    if contender.distinct < fewest <= len(contender.arm.corpus):
        found.append(f"only {contender.distinct} of its cases differ, and it takes {fewest:g}: capture other cases")
    if mixed(result.models):
        found.append(f"more than one model answered ({', '.join(result.models)}): score again with --fresh")
    try:
        if binding.change_to(as_configured(project, binding).binding):
            found.append("trueup.toml gives this stage another rubric or judge: name these there, and repeat")
    except InputError as error:
        found.append(f"the gate could not open this stage: {error}")
    if project.settings.stage(binding.stage).critical and not _strong(evidence, contender):
        found.append("the stage is critical, so its rubric must be strong: calibrate it on known issues and controls")
    return found


def _strong(evidence: ScoringEvidence, contender: Contender) -> bool:
    rubric = contender.bound.rubric
    return rubric is not None and is_strong(evidence.project.ledger, rubric, contender.bound.judge.fingerprint)


def _failure(result: Result, corpus: str) -> str | None:
    failed = [name for name, check in result.checks.items() if check.state == "fail"]
    return f"it failed {', '.join(failed)} on corpus {corpus}" if failed else None


def _newer_failure(evidence: ScoringEvidence, binding: Binding) -> str | None:
    """Of this very judge and rubric, in a later scoring run or on a later corpus."""
    ledger, own = evidence.project.ledger, evidence.scoring
    first_captured = {capture.corpus: capture.time for capture in scorings.all_captures(ledger)}
    for other in scorings.newest(ledger):
        newer = other.started > own.started or first_captured[other.corpus] > first_captured[own.corpus]
        if newer and (saved := saved_report(ledger, other)):
            for entry, result in zip(other.entries, saved.results, strict=True):
                if entry.binding.fingerprint == binding.fingerprint and (failure := _failure(result, other.corpus)):
                    return failure
    return None


def _disarm_if_failed(evidence: ScoringEvidence, binding: Binding, result: Result) -> None:
    """New evidence against the very judge and rubric that are armed outweighs the old evidence for them."""
    project, scoring = evidence.project, evidence.scoring
    if not (failure := _failure(result, scoring.corpus)):
        return
    unheard_of = saved_report(project.ledger, scoring) is None
    for arming in every_arming(project, binding.stage)[::-1]:
        # A retry of its own run asks again where calls broke down. Raised bars alone only make it lapse.
        retried = scoring.run == arming.scoring_run and not arming.outgrown_by(project.settings)
        if arming.binding.fingerprint == binding.fingerprint and (
            unheard_of or retried or scoring.started > arming.time
        ):
            armings.disarm(project.ledger, arming, "failed", failure, project.actor.name)
            return


def _arm(evidence: ScoringEvidence, contender: Contender, result: Result, alpha: float) -> bool:
    project, scoring, binding = evidence.project, evidence.scoring, contender.entry.binding
    ledger, (_, judge, variant) = project.ledger, contender.arm.subject
    waived = any(check.state == "waived" for check in result.checks.values())
    for held in [a for a in armings.records(ledger, binding.stage) if a.binding.pair == binding.pair][-1:]:
        if held.scoring_run == scoring.run and held.waived == waived and not held.outgrown_by(project.settings):
            return not armings.disarming_of(held, armings.history(ledger, binding.stage))
    own = evidence.judgments.filter(
        pl.col("judge") == judge,
        pl.col("variant").eq_missing(variant),
        pl.col("id").is_in(contender.arm.corpus.frame["id"].implode()),
    )
    assert scoring.repeat
    arming = Arming(
        binding=binding,
        time=now(),
        member=project.actor.name,
        corpus=scoring.corpus,
        cases=len(contender.arm.corpus),
        scoring_run=scoring.run,
        repeat_run=scoring.repeat,
        judgments=store_frame(ledger, own),
        models=tuple(result.models),
        checks=result.checks,
        alpha=alpha,
        bars={name: project.settings.bars[name] for name in result.checks},
        authors=tuple(_authors(evidence, contender)) if waived else (),
        strong=_strong(evidence, contender),
        audit=project.settings.audit,
    )
    return armings.arm(ledger, arming, unless_disarmed_since=scoring.started)
