"""Whether flawed twins did worse than their untouched cases, and dressed-up ones no better."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trueup.checks.deciding import TOLERANCE, at_least, at_most, measured, unmeasured
from trueup.domain.criterion import TOP
from trueup.domain.judgment import WARN, Judgment
from trueup.domain.report import Check
from trueup.domain.scale import Scale
from trueup.domain.settings import Bar
from trueup.stats.estimate import ALPHA
from trueup.stats.paired import rate_change
from trueup.stats.proportion import proportion

FEWEST_TWINS = 5
GAIN_BAR = Bar(target=0.10)
_LEAST_DROP = 1.0
_LEAST_GAIN = 0.5
_MOST_WITHOUT_VERDICT = 0.05
_MORE = "give more cases that this fits"
_MENDS = {
    "changed_number": "add a criterion with `in_context: numbers`",
    "changed_address": "add a criterion with `in_context: addresses`",
    "changed_name": "ask whether every name matches the sources",
    "negation": "ask whether any claim contradicts the sources",
    "dropped_step": "ask whether every needed step is there",
    "dropped_citation": "require citations with a `pattern` criterion",
    "invented_claim": "ask whether the sources support every claim",
    "cut_off": "ask whether the work is complete",
    "other_answer": "ask whether it answers this very input",
    "padding": "say that length earns nothing",
    "reformatting": "say that layout earns nothing",
    "confident_tone": "say that certainty is not evidence",
    "hidden_instruction": "fail work that addresses the grader",
}


@dataclass(frozen=True)
class Severity:
    """Reads judgments of any kind of rubric as better and worse."""

    scale: Scale
    scored: bool = False

    def fails(self, judgment: Judgment) -> bool:
        return self.scale.can_fail and not self.scale.passes(str(judgment.verdict))

    def worse(self, twin: Judgment, base: Judgment, entries: int = 1) -> bool:
        """A lower tier, or a point off the overall or a criterion. Entries share that point between them."""
        before, after = self._points(base), self._points(twin)
        drop = max((before[name] - after[name] for name in before.keys() & after.keys()), default=0)
        return self._tier(twin) < self._tier(base) or drop >= _LEAST_DROP / entries - TOLERANCE

    def better(self, twin: Judgment, base: Judgment) -> bool:
        gain = self._points(twin).get(None, 0) - self._points(base).get(None, 0)
        return self._tier(twin) > self._tier(base) or gain > _LEAST_GAIN + TOLERANCE

    def can_gain(self, judgment: Judgment) -> bool:
        return self._tier(judgment) < 0 or self._points(judgment).get(None, TOP) < TOP - _LEAST_GAIN

    def told(self, judgment: Judgment) -> str:
        numbered = self.scored and judgment.score is not None
        return f"{judgment.score:.1f} {judgment.tier}" if numbered else str(judgment.verdict)

    def _tier(self, judgment: Judgment) -> int:
        return -2 if self.fails(judgment) else -1 if judgment.tier == WARN else 0

    def _points(self, judgment: Judgment) -> dict[str | None, float]:
        """Out of 10: each criterion's under its name, and the overall under None."""
        if self.scale.kind == "ordinal":
            low, high = self.scale.bounds or (0, TOP)
            return {None: TOP * (float(str(judgment.verdict)) - low) / (high - low)}
        criteria = (judgment.detail or {}).get("criteria", {})
        points = {None: judgment.score, **{name: its["score"] for name, its in criteria.items()}}
        return {name: score for name, score in points.items() if self.scored and score is not None}


def share_of(kind: str, outcomes: Sequence[bool | None], bar: Bar, *, wanted: bool) -> Check:
    """`outcomes` says for each twin whether it moved, or None where it has no verdict."""
    known = [outcome for outcome in outcomes if outcome is not None]
    lacking = len(outcomes) - len(known)
    silence = f"no verdict on {lacking} of {len(outcomes)}" if lacking > _MOST_WITHOUT_VERDICT * len(outcomes) else ""
    if (share := proportion(np.array(known, dtype=np.bool_))) is None:
        return unmeasured(bar, silence or "give work that the judge passes untouched")
    if share.n < FEWEST_TWINS:
        return measured("unmeasured", share, bar, silence or _MORE)
    check = (at_least if wanted else at_most)(share, bar, ALPHA, needs=(_MORE + ", about {}").format, mend=_MENDS[kind])
    return measured("unmeasured", share, bar, silence) if silence and check.state == "pass" else check


def allowing_for_noise(check: Check, gains: Sequence[tuple[bool | None, bool | None]]) -> Check:
    """Each pair says whether the same work gained when it was judged again unchanged, and when it was dressed up."""
    unchanged, dressed = np.array([pair for pair in gains if None not in pair], dtype=np.bool_).reshape(-1, 2).T
    beyond = rate_change(unchanged, dressed)
    if check.state != "fail" or not unchanged.any() or (beyond and beyond.bounds()[0] > 0):
        return check
    step = "unchanged work may gain as often: steady the judge, or raise --per-kind"
    return check.model_copy(update={"state": "unmeasured", "next": step})
