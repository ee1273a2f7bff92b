"""Whether to go on labelling, and where the labels are."""

import shlex
from collections.abc import Iterator, Mapping

from trueup.domain.arming import ENOUGH_TO_ARM
from trueup.domain.report import State
from trueup.features.label.report import LabellingReport
from trueup.render.blocks import Command, Document, Heading, Words
from trueup.render.checks import ceiling, check_blocks
from trueup.render.junit_items import Item, check_items
from trueup.render.numbers import counted

BADGES: Mapping[State, Words] = {
    "pass": Words("SETTLED: PASSES", "good"),
    "fail": Words("SETTLED: FAILS", "bad"),
    "unmeasured": Words("NOT SETTLED", "unsure"),
}


def labelling_view(report: LabellingReport) -> Document:
    if report.labelling is None:
        return []
    size = f"{report.labelled:,} of {counted(report.cases, 'case')} labelled"
    blocks: Document = [Heading(f"{report.about} · {size}", BADGES[report.state]), Words(advice(report))]
    if report.checks:
        blocks += check_blocks(report.checks)
    blocks += [Words(line) for line in remarks(report)]
    if report.out:
        blocks.append(Words(f"Wrote {report.out}."))
    elif not report.by_member:
        blocks.append(Command("No case has a label yet, so no file was written. To open the page", "trueup label"))
    if report.calibrate:
        blocks.append(Command("Every check", report.calibrate))
    if report.out and report.state == "pass":
        blocks.append(Command("To arm it", f"trueup capture --name NAME --from {shlex.quote(report.out)}"))
    return blocks


def advice(report: LabellingReport) -> str:
    if report.state == "pass":
        more = report.labelled < min(ENOUGH_TO_ARM, report.cases)
        arming = f" Arming it as a gate asks more: for that, go on to about {ENOUGH_TO_ARM} labels." * more
        return f"You can stop: the judge passes the checks that need labels.{arming}"
    if report.state == "fail":
        return "You can stop: this judge is not ready. The labels will also serve to improve it, or to try another."
    if report.labelled == report.cases:
        return "Every case is labelled, and that is not enough. Add cases, or raise --pool."
    return (
        "Keep labelling." if report.deciding_bounds else "Figures appear once there are enough labels of each outcome."
    )


def remarks(report: LabellingReport) -> list[str]:
    lines = [ceiling(report.labellers)]
    if report.deciding_bounds and report.alpha:
        lines.append(f"The decision is tried after every label, so it takes wider bounds: {1 - report.alpha:.1%}.")
    if report.held_out:
        lines.append(f"Held out for improve and arming: {counted(report.held_out, 'labelled case')}.")
    if report.waiting:
        lines.append(f"{counted(report.waiting, 'more answer')} will count once the cases drawn earlier have theirs.")
    return [line for line in lines if line]


def labelling_tests(report: LabellingReport) -> Iterator[Item]:
    yield from check_items(report.about, report.checks)
