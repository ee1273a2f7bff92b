"""How models' answers to an audit compare with its baseline."""

from typing import Annotated, Literal

from trueup.domain.errors import listed
from trueup.domain.redaction import MASKED
from trueup.domain.report import Part, Report
from trueup.read.checklist import Responses

Mode = Literal["pre_collected", "mock", "live"]


class Metrics(Part):
    reviewed_responses: int
    agreement_rate: float | None
    severity_disagreements: int
    evidence_citation_rate: float | None
    unsupported_claim_rate: float | None
    hallucinated_check_ids: list[str]
    unstable_checks: list[str]


class Difference(Part):
    check: str
    baseline: float | None
    score: float | None


class ModelScore(Part):
    name: str
    sampled: int
    """Its responses that were compared."""
    agreement_rate: float | None
    severity_disagreements: int
    evidence_citation_rate: float | None
    unsupported_claim_rate: float | None
    hallucinated_check_ids: list[str]
    disagreements: list[Difference]
    omitted: list[str]
    off_scale: list[str]
    """Checks whose score is missing or not one that the rubric allows."""
    unknown_sources: Annotated[list[str], MASKED]
    not_compared: list[str]
    """Checks of the rubric that it answered, though they are facts, the owner's to answer or not applicable."""


class ScoreReport(Report):
    kind: str = "score"
    mode: Mode
    rubric_version: str | None = None
    metrics: Metrics
    models: list[ModelScore]
    sampled_checks: list[str]
    per_check_stability: dict[str, float | None]
    """The range of each check's scores across models; unknown with fewer than two."""
    responses: Responses | None = None
    """Those collected live, so that they can be scored again offline."""
    out: str | None = None

    @property
    def about(self) -> str:
        return listed((model.name for model in self.models), 2)
