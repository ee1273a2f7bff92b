"""Anchors and their readings."""

from collections.abc import Iterator

from trueup.features.anchor.report import AnchorReport, AnchorResult
from trueup.render.blocks import Document, Heading, Table, Words
from trueup.render.junit_items import Item
from trueup.render.numbers import UNKNOWN, decimal

_BADGES = {
    "pass": Words("RE-DERIVES", "good"),
    "fail": Words("BROKEN", "bad"),
    "unmeasured": Words("CHANGED", "unsure"),
}
_HEADER = ("measured on", "score", "re-derived", "from", "verdict", "judge", "rubric", "artifact")
_LIVE = {
    "changed": Words(
        "The artifact has changed since the last reading. "
        "`trueup anchor verify --judge SPEC` or `trueup anchor record` adds a reading beside it.",
        "unsure",
    ),
    "gone": Words("The live artifact is not here, so only the file was checked.", "quiet"),
}


def anchors_view(report: AnchorReport) -> Document:
    return [block for anchor in report.anchors for block in _anchor(anchor)]


def _anchor(anchor: AnchorResult) -> Document:
    rows = [
        (
            its.measured_on or UNKNOWN,
            decimal(its.score),
            decimal(its.derived),
            f"{its.numerator:.4g} / {its.denominator:.4g}",
            *(told or UNKNOWN for told in (its.verdict, its.judge, its.rubric_version)),
            (its.artifact_hash or UNKNOWN)[:8] + (", frozen" if its.frozen else ""),
        )
        for its in anchor.readings
    ]
    blocks: Document = [Heading(" · ".join(filter(None, (anchor.file, anchor.role))), _BADGES[anchor.state])]
    blocks += [Table(rows, _HEADER)] if rows else []
    blocks += [Words(fault, "bad") for fault in anchor.faults]
    return [*blocks, _LIVE[anchor.artifact]] if anchor.artifact in _LIVE else blocks


def anchors_tests(report: AnchorReport) -> Iterator[Item]:
    yield from (Item("anchors", anchor.name, anchor.state, "\n".join(anchor.faults)) for anchor in report.anchors)
