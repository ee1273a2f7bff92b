"""Kappa's interval against the number of labels, as the points of a chart."""

from dataclasses import dataclass

from trueup.domain.reports.labelling import LabellingReport

_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 296, 6, 104


@dataclass(frozen=True)
class Trail:
    band: str
    line: str
    marks: list[tuple[str, float, float]]
    """Each level line's class, value and height."""
    first: int
    last: int


def trail_chart(report: LabellingReport) -> Trail | None:
    if len(looks := report.trail) < 2:
        return None
    kappa, first, last = report.checks["kappa"], looks[0].labels, looks[-1].labels
    levels = {"grid": 1.0, "target": kappa.bar, "floor": kappa.floor}
    marks = {name: value for name, value in levels.items() if value is not None}
    lowest = min(*marks.values(), *(look.low for look in looks)) - 0.05

    def height(value: float) -> float:
        return round(_TOP + (1 - value) / (1 - lowest) * (_BOTTOM - _TOP), 1)

    def points(end: str) -> list[str]:
        across = (_RIGHT - _LEFT) / (last - first)
        return [f"{_LEFT + (look.labels - first) * across:.1f},{height(getattr(look, end))}" for look in looks]

    return Trail(
        band=" ".join([*points("high"), *reversed(points("low"))]),
        line=" ".join(points("value")),
        marks=[(name, value, height(value)) for name, value in marks.items()],
        first=first,
        last=last,
    )
