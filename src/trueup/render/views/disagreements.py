"""Each case on which judge and label differ, with the judge's reason."""

from trueup.domain.judgment import CAUSES
from trueup.domain.reports.disagreements import Disagreement, DisagreementReport
from trueup.render.document import Document, Heading, Verbatim, Words
from trueup.render.numbers import counted

_MOST_CHARACTERS = 1200


def view(report: DisagreementReport) -> Document:
    blocks: Document = [Heading(f"Judge and label differ on {counted(len(report.errors), 'answer')}")]
    several = len({(error.judge, error.rubric) for error in report.errors}) > 1
    for error in report.errors:
        about = (error.id, error.order, *((error.rubric, error.judge) if several else ()))
        blocks.append(Heading(" · ".join(filter(None, about)), _difference(error)))
        texts = error.shown | ({"the judge's reason": error.reason} if error.reason else {})
        blocks += [Verbatim(_shortened(text), name) for name, text in texts.items()]
    return blocks


def _difference(error: Disagreement) -> Words:
    if error.verdict is None:
        return Words(f"labelled {error.label}, no verdict: {CAUSES[error.cause or 'not_recorded']}", "unsure")
    return Words(f"labelled {error.label}, judged {error.verdict}", "bad")


def _shortened(text: str) -> str:
    over = len(text) - _MOST_CHARACTERS
    return text if over <= 0 else f"{text[:_MOST_CHARACTERS]}… ({over:,} more characters in --json)"
