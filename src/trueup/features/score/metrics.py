"""Six metrics of models' answers to an audit, against its baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from trueup.domain.errors import listed
from trueup.features.score.report import Difference, Metrics, Mode, ModelScore, ScoreReport
from trueup.read.checklist import Baseline, Checklist, ChecklistItem, CheckResponse, ModelAnswers

MOST_STABLE_SPREAD = 1


@dataclass(frozen=True)
class Audit:
    checklist: Checklist
    baseline: Baseline
    scored_under: str | None = None
    """The version of the rubric that the baseline names."""

    @cached_property
    def compared(self) -> dict[str, ChecklistItem]:
        """The checks that need judgment, apply, and have a baseline score to agree with."""
        scored = {name for name, its in self.baseline.checks.items() if its.applicable and its.score is not None}
        return {name: item for name, item in self.checklist.sampled.items() if name in scored}

    @cached_property
    def sources(self) -> set[str]:
        return {source.id for source in self.baseline.sources}

    def report(self, models: Sequence[ModelAnswers], mode: Mode) -> ScoreReport:
        version, checks = self.checklist.version, self.baseline.checks
        notes = ["These responses are made from the baseline, and say nothing of any model."] if mode == "mock" else []
        if version and self.scored_under not in (None, version):
            notes.append(f"The baseline was scored under version {self.scored_under} of the rubric, not {version}.")
        due = [name for name in self.checklist.sampled if name not in checks or checks[name].applicable]
        if unscored := [name for name in due if name not in self.compared]:
            notes.append(f"The baseline has no score for {listed(unscored)}, so no response is compared there.")
        return ScoreReport(
            mode=mode,
            rubric_version=version,
            metrics=self._metrics(models),
            models=[self._of_model(model) for model in models],
            sampled_checks=list(self.compared),
            per_check_stability=self._spreads(models),
            notes=notes,
        )

    def _metrics(self, models: Sequence[ModelAnswers]) -> Metrics:
        """Rates pool the responses, so a model that answered little weighs little."""
        answers = [pair for model in models for pair in self._answers(model)]
        spreads = self._spreads(models)
        return Metrics(
            reviewed_responses=len(answers),
            hallucinated_check_ids=sorted({name for model in models for name in model.checks} - self.checklist.ids),
            unstable_checks=[name for name, spread in spreads.items() if (spread or 0) > MOST_STABLE_SPREAD],
            **self._rates(answers),
        )

    def _spreads(self, models: Sequence[ModelAnswers]) -> dict[str, float | None]:
        spreads: dict[str, float | None] = {}
        for name in self.compared:
            scores = [its.score for model in models if (its := model.checks.get(name)) and its.score is not None]
            spreads[name] = round(max(scores) - min(scores), 9) if len(scores) > 1 else None
        return spreads

    def _of_model(self, model: ModelAnswers) -> ModelScore:
        answers, baseline = self._answers(model), self.baseline.checks
        return ModelScore(
            name=model.name,
            sampled=len(answers),
            hallucinated_check_ids=sorted(model.checks.keys() - self.checklist.ids),
            disagreements=[
                Difference(check=name, baseline=baseline[name].score, score=its.score)
                for name, its in answers
                if its.score != baseline[name].score
            ],
            omitted=[name for name in self.compared if name not in model.checks],
            off_scale=[name for name, its in answers if its.score is None or not self.compared[name].allows(its.score)],
            unknown_sources=sorted({ref for _, its in answers for ref in its.evidence_refs} - self.sources),
            not_compared=sorted((model.checks.keys() & self.checklist.ids) - self.compared.keys()),
            **self._rates(answers),
        )

    def _answers(self, model: ModelAnswers) -> list[tuple[str, CheckResponse]]:
        return [(name, model.checks[name]) for name in self.compared if name in model.checks]

    def _rates(self, answers: Sequence[tuple[str, CheckResponse]]) -> dict[str, Any]:
        baseline = self.baseline.checks
        return {
            "agreement_rate": _share([its.score == baseline[name].score for name, its in answers]),
            "severity_disagreements": sum(its.confidence != baseline[name].confidence for name, its in answers),
            "evidence_citation_rate": _share([not self.sources.isdisjoint(its.evidence_refs) for _, its in answers]),
            "unsupported_claim_rate": _share([its.score is not None and not its.evidence_refs for _, its in answers]),
        }


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
