"""An anchor: a measurement of one artifact, recorded so that it can be worked out again without that artifact."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from pydantic import Field, NonNegativeFloat, PositiveFloat

from trueup.domain.digest import digest, digest_bytes
from trueup.domain.model import Model

NOTICE = (
    "The live artifact can change, and the readings below describe it only as it was on their dates. "
    "Measure it again before you gate on it, and add that reading: never replace one."
)

Place: TypeAlias = tuple[str | int, ...]
"""The keys and positions that lead to a part of a document."""

Live = Literal["unchanged", "changed", "gone"]


class LintFault(NamedTuple):
    place: Place
    rule: str
    message: str


class AnchorEntry(Model):
    """Adds `weight * score` to the numerator, and `weight * out_of` to the denominator."""

    name: str = Field(min_length=1)
    score: NonNegativeFloat
    out_of: PositiveFloat = 1
    weight: NonNegativeFloat = 1
    evidence: tuple[str, ...] = ()


class Cap(Model):
    at: float
    why: str


class AnchorReading(Model):
    measured_on: str | None = None
    judge: str | None = None
    rubric_version: str | None = None
    artifact_hash: str | None = None
    verdict: str | None = None
    score: float | None = None
    out_of: PositiveFloat = 1
    entries: tuple[AnchorEntry, ...] = ()
    caps: tuple[Cap, ...] = ()
    frozen_copy: dict[str, str] | None = None
    """The case's columns."""

    @property
    def numerator(self) -> float:
        return sum(entry.weight * entry.score for entry in self.entries)

    @property
    def denominator(self) -> float:
        return sum(entry.weight * entry.out_of for entry in self.entries)

    @property
    def derived(self) -> float | None:
        if not self.denominator:
            return None
        return min([self.out_of * self.numerator / self.denominator, *(cap.at for cap in self.caps)])

    @property
    def day(self) -> date | None:
        try:
            return date.fromisoformat(self.measured_on or "")
        except ValueError:
            return None


class Artifact(Model):
    file: str
    """From the anchor's own folder."""
    case: str | None = None
    """Its id, where the file is a table of cases."""
    columns: tuple[str, ...] = ()
    """Those that a judge sees, and so the hash covers."""
    map: dict[str, str] = Field(default_factory=dict)
    where: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    hide: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    usual_names: bool = False
    """Whether a column such as `question` was taken for one of ours."""

    def hash_of(self, fields: Mapping[str, str | None]) -> str:
        if self.case is None:
            return file_hash((fields.get("output") or "").encode())
        return digest({name: text.replace("\r\n", "\n") for name in self.columns if (text := fields.get(name))})


def file_hash(data: bytes) -> str:
    """The same on a checkout that has other line endings."""
    return digest_bytes(data.replace(b"\r\n", b"\n"))


class Anchor(Model):
    anchor: str
    role: str | None = None
    rubric: str | None = None
    """Without one, the anchor holds for every rubric of the project."""
    notice: str = ""
    artifact: Artifact | None = None
    readings: tuple[AnchorReading, ...] = ()

    def faults(self) -> Iterator[LintFault]:
        if not self.readings:
            yield LintFault((), "pointer-anchor", "it has no reading, so it only points at an artifact")
        if not self.notice.strip():
            yield LintFault((), "no-notice", "it has no `notice` that the live artifact can change")
        for number, reading in enumerate(self.readings):
            for key, rule, message in self._faults_of(reading):
                yield LintFault(("readings", number, key), rule, f"reading {number + 1} {message}")

    def _faults_of(self, reading: AnchorReading) -> Iterator[tuple[str, str, str]]:
        if reading.day is None:
            yield "measured_on", "undated-anchor", "needs `measured_on: YYYY-MM-DD`"
        if not reading.artifact_hash:
            yield "artifact_hash", "pointer-anchor", "has no `artifact_hash`, so a change would go unnoticed"
        elif (
            reading.frozen_copy
            and self.artifact
            and self.artifact.hash_of(reading.frozen_copy) != reading.artifact_hash
        ):
            yield "frozen_copy", "edited-copy", "has a frozen copy that was edited after it was measured"
        if (derived := reading.derived) is None:
            yield "entries", "pointer-anchor", "lists no entries from which its score could be worked out"
        elif over := next((entry for entry in reading.entries if entry.score > entry.out_of), None):
            yield "entries", "wrong-score", f"gives {over.name!r} {over.score:g} out of {over.out_of:g}"
        elif reading.score is None or abs(reading.score - derived) > 0.005 + 1e-9:  # Two decimals are enough.
            stated = "no score" if reading.score is None else f"{reading.score:g}"
            yield "score", "wrong-score", f"states {stated}, but its entries give {derived:.3g}"


@dataclass(frozen=True)
class HeldAnchor:
    path: Path
    anchor: Anchor
    live: Live
    """The artifact today, against the newest reading."""
