"""The `detail` of a judgment, read back from a table."""

import json
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from trueup.domain.judgment import Finding


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class CriterionScore(_Part):
    score: float | None = None


class Detail(_Part):
    tier: Literal["pass", "warn", "fail"] | None = None
    before_caps: float | None = None
    criteria: dict[str, CriterionScore] = Field(default_factory=dict)
    findings: list[Finding] = Field(default_factory=list)

    @classmethod
    def read(cls, text: str | None) -> Self:
        """A user's table may have a column of this name that holds something else."""
        try:
            return cls.model_validate(json.loads(text or "{}"))
        except (ValueError, RecursionError):
            return cls()
