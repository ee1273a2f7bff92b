"""Blocks that are drawn. The writers of plain text pass over them, so none holds the only copy of a finding."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Axis:
    start: float = 0
    end: float = 1

    def at(self, value: float) -> float:
        """How far along the value lies, from 0 to 100."""
        return round(100 * min(1, max(0, (value - self.start) / (self.end - self.start))), 2)


@dataclass(frozen=True)
class Gauge:
    """An estimate and its interval, against a target and a floor."""

    axis: Axis
    value: float
    low: float | None
    high: float | None
    target: float
    floor: float | None
    wanted: tuple[float, float]
    """The values that meet the target."""
    caption: str
