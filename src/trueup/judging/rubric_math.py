"""From the answers to a rubric's criteria to one judgment. All the arithmetic is here; no model does any."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from trueup.domain.criterion import SEVERITIES, TOP, Criterion, Guard
from trueup.domain.judgment import Finding, Judgment
from trueup.domain.names import slug
from trueup.domain.rubric import Rubric
from trueup.domain.scale import FAIL, PASS
from trueup.judging.replies.criteria import WHOLE, Answer

# Weights such as 0.1 must not leave a score a hair under the line that it meets.
_PLACES = 6


class _Total(NamedTuple):
    scores: dict[str, float]
    before_caps: float
    overall: float
    caps: list[str]
    tier: str


def conclude(rubric: Rubric, parts: Sequence[Mapping[str, Answer]]) -> Judgment:
    """`parts` holds the answers for the work, or for each of its entries."""
    if not rubric.scored or (rubric.asked and any(WHOLE in part for part in parts)):
        return all_met(rubric, parts)
    return _weighed(rubric, _over_entries(parts) if rubric.by_entry else parts[0])


def _over_entries(parts: Sequence[Mapping[str, Answer]]) -> dict[str, Answer]:
    """A criterion scores its mean over the entries, and is met when every entry meets it."""
    pooled = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        its = [part.get(name, Answer(cause="unreadable")) for part in parts]
        missed = [str(entry) for entry, answer in enumerate(its, 1) if answer.verdict == FAIL]
        lack = next((answer for answer in its if answer.cause), None)
        scores = [answer.score or 0 for answer in its]
        reason = f"missed in {len(missed)} of {len(its)} entries ({', '.join(missed)})." if missed else None
        pooled[name] = Answer(
            score=None if lack or all(answer.score is None for answer in its) else fmean(scores),
            verdict=FAIL if missed else None if lack else its[0].verdict,
            chance=min((answer.chance for answer in its if answer.chance is not None), default=None),
            reason=reason or (lack.reason if lack else f"{fmean(scores):.1f} over {len(its)} entries."),
            cause=lack.cause if lack else None,
            findings=tuple(replace(f, entry=entry) for entry, answer in enumerate(its, 1) for f in answer.findings),
        )
    return pooled


def all_met(rubric: Rubric, parts: Sequence[Mapping[str, Answer]]) -> Judgment:
    """One missed criterion fails the work. One without an answer keeps it from passing."""
    answers = _over_entries(parts) if rubric.by_entry else parts[0]
    binding = {WHOLE, *(criterion.name for criterion in rubric.criteria if rubric.requires(criterion))}
    detail = _detail(answers, {name: answer.score for name, answer in answers.items()})
    failed = {name: answer for name, answer in answers.items() if answer.verdict == FAIL and name in binding}
    if not failed and (lacking := {name: answer for name, answer in answers.items() if answer.cause}):
        return Judgment(cause=next(iter(lacking.values())).cause, reason=_reasons(lacking), detail=detail)
    chance = min((answer.chance for answer in answers.values() if answer.chance is not None), default=None)
    return Judgment(FAIL if failed else PASS, reason=_reasons(failed or answers), score=chance, detail=detail)


def _weighed(rubric: Rubric, answers: Mapping[str, Answer]) -> Judgment:
    """A criterion without a score counts as 0, so it can never raise the overall, but it does not fail work alone."""
    total = _total(rubric, answers, unscored=0)
    unscored = {name: answer for name, answer in answers.items() if answer.score is None}
    detail = _detail(answers, {name: None if name in unscored else score for name, score in total.scores.items()})
    detail |= {"tier": total.tier, "before_caps": total.before_caps, "caps": total.caps}
    cause = next((answer.cause for answer in unscored.values() if answer.cause), None)
    if unscored and (cause or total.tier == FAIL) and _total(rubric, answers, unscored=TOP).tier != FAIL:
        return Judgment(cause=cause or "unscored", reason=_reasons(unscored), detail=detail)
    weak = {n: a for n, a in answers.items() if a.verdict == FAIL or total.scores.get(n, TOP) < TOP}
    capped = f" ({total.before_caps:.1f} before caps: {'; '.join(total.caps)})" if total.caps else ""
    reason = f"Scored {total.overall:.1f} of 10{capped}. {_reasons(weak)}".strip()
    return Judgment(FAIL if total.tier == FAIL else PASS, reason=reason, score=total.overall, detail=detail)


def _total(rubric: Rubric, answers: Mapping[str, Answer], unscored: float) -> _Total:
    uncapped, scores, caps = {}, {}, []
    failed = WHOLE in answers and answers[WHOLE].verdict == FAIL
    for criterion in rubric.criteria:
        name, answer = criterion.name, answers[criterion.name]
        uncapped[name], scores[name] = _scores(criterion, answer, unscored)
        if scores[name] < uncapped[name]:
            caps.append(f"{name} has a ceiling of {scores[name]:g}")
        missed = answer.verdict == FAIL or (answer.score is None and not unscored)
        failed |= missed and rubric.requires(criterion)
        failed |= criterion.fail_at is not None and scores[name] <= criterion.fail_at
    before_caps, overall = (
        round(sum(share * its[name] for name, share in rubric.weights.items()), _PLACES) for its in (uncapped, scores)
    )
    findings = [finding for answer in answers.values() for finding in answer.findings if finding.supported]
    binding = [guard for guard in rubric.guards if guard.cap < overall and _applies(guard, findings, scores)]
    overall = min([overall, *(guard.cap for guard in binding)])
    caps += [guard.describe() for guard in binding]
    return _Total(scores, before_caps, overall, caps, FAIL if failed else rubric.lines.of(overall))


def _scores(criterion: Criterion, answer: Answer, unscored: float) -> tuple[float, float]:
    """Before and after its ceilings. Deductions count from the top, so what the judge took off is not taken twice."""
    rules = [rule for f in answer.findings if f.supported and (rule := criterion.deduction_for(f.error))]
    given = unscored if answer.score is None else answer.score
    score = round(max(0.0, min(given, TOP - sum(rule.points for rule in rules))), _PLACES)
    return score, min([score, *(rule.ceiling for rule in rules if rule.ceiling is not None)])


def _applies(guard: Guard, findings: Sequence[Finding], scores: Mapping[str, float]) -> bool:
    def concerns(name: str | None) -> bool:
        return guard.criterion is None or slug(guard.criterion) == slug(name or "")

    if guard.below is not None:
        return any(score < guard.below for name, score in scores.items() if concerns(name))
    grave = SEVERITIES[SEVERITIES.index(guard.severity) :]
    counted = [finding for finding in findings if finding.severity in grave and concerns(finding.criterion)]
    if guard.findings:
        return len(counted) >= guard.findings
    kinds = Counter((f.criterion, f.error or slug(f.quote or f.message)) for f in counted)
    return max(kinds.values(), default=0) >= (guard.same_error or 1)


def _detail(answers: Mapping[str, Answer], scores: Mapping[str, float | None]) -> dict[str, Any]:
    criteria = {
        name: {"verdict": answer.verdict, "score": scores[name], "chance": answer.chance}
        for name, answer in answers.items()
        if name != WHOLE
    }
    return {"criteria": criteria, "findings": [f.to_json() for answer in answers.values() for f in answer.findings]}


def _reasons(answers: Mapping[str, Answer]) -> str:
    told = ((name, answer.reason or answer.verdict or "no reason given.") for name, answer in answers.items())
    return " ".join(f"{name}: {reason}" if name != WHOLE else reason for name, reason in told)
