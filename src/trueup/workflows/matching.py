"""Who says whether a finding reports an issue that is only described in prose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trueup.judging.judge import Judge


@dataclass(frozen=True)
class Matching:
    matcher: "Judge | None" = None
    overrule: Mapping[str, bool] = field(default_factory=dict)
